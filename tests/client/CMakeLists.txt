hotfire_test(client . hotfire::broker hotfire::world)
