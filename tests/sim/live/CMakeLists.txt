hotfire_test(live . hotfire::live)
