hotfire_test(controller . hotfire::broker hotfire::world hotfire::testing)
