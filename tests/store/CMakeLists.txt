hotfire_test(store . hotfire::broker hotfire::world)
