hotfire_test(builder . hotfire::cluster hotfire::testing)
