# hotfire serve cluster.yaml --port 0 -- mvn test
topics: [deposits]
producers: {}
consumers: {}
