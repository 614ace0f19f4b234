<?xml version="1.0" encoding="UTF-8"?>
<!-- One suite for any release of the Java client. ./dev interop runs it under hotfire serve. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>hotfire.interop</groupId>
  <artifactId>java-client</artifactId>
  <version>0</version>

  <properties>
    <rocketmq.version>5.5.1</rocketmq.version>
    <!-- Chooses src/4 or src/5, for what only that line of releases compiles. -->
    <rocketmq.major>5</rocketmq.major>
    <hotfire>${project.basedir}/../../../build/release/hotfire</hotfire>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>

  <dependencyManagement>
    <dependencies>
      <!-- RocketMQ's gRPC has version ranges, for which Maven would ask a snapshot repository. -->
      <dependency>
        <groupId>io.grpc</groupId>
        <artifactId>grpc-bom</artifactId>
        <version>1.53.0</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>org.apache.rocketmq</groupId>
      <artifactId>rocketmq-client</artifactId>
      <version>${rocketmq.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <version>5.14.5</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <version>3.27.7</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
      <version>4.3.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <directory>${project.basedir}/../../../build/interop/java-${rocketmq.version}</directory>
    <plugins>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <version>3.3.1</version>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.14.1</version>
        <executions>
          <execution>
            <id>default-testCompile</id>
            <configuration>
              <compileSourceRoots>
                <root>${project.basedir}/src/all</root>
                <root>${project.basedir}/src/${rocketmq.major}</root>
              </compileSourceRoots>
              <proc>none</proc>
              <compilerArgs>
                <!-- Some of the client's jars name files that they do not ship. -->
                <arg>-Xlint:all,-path</arg>
                <arg>-Werror</arg>
              </compilerArgs>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <version>3.5.6</version>
        <configuration>
          <failIfNoTests>true</failIfNoTests>
          <systemPropertyVariables>
            <hotfire>${hotfire}</hotfire>
            <hotfire.out>${project.build.directory}/clusters</hotfire.out>
            <!-- The client keeps its log and its broadcast offsets there. -->
            <user.home>${project.build.directory}/home</user.home>
            <rocketmq.client.rebalance.waitInterval>500</rocketmq.client.rebalance.waitInterval>
            <rocketmq.client.rebalance.minInterval>100</rocketmq.client.rebalance.minInterval>
          </systemPropertyVariables>
          <properties>
            <configurationParameters>
              junit.jupiter.execution.parallel.enabled = true
              junit.jupiter.execution.parallel.mode.default = concurrent
              junit.jupiter.execution.parallel.config.strategy = fixed
              junit.jupiter.execution.parallel.config.fixed.parallelism = 12
              junit.jupiter.execution.parallel.config.fixed.max-pool-size = 12
              junit.jupiter.execution.timeout.default = 5m
            </configurationParameters>
          </properties>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>mqadmin</id>
      <dependencies>
        <dependency>
          <groupId>org.apache.rocketmq</groupId>
          <artifactId>rocketmq-tools</artifactId>
          <version>${rocketmq.version}</version>
          <scope>test</scope>
        </dependency>
      </dependencies>
      <properties>
        <test>MqadminCommands</test>
      </properties>
    </profile>
  </profiles>
</project>
