hotfire_test(pop . hotfire::broker hotfire::world)
