hotfire_test(raft . hotfire::broker hotfire::world hotfire::testing)
