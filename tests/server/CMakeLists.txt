hotfire_test(server . hotfire::broker hotfire::world)
