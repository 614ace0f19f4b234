hotfire_test(reports . hotfire::reports)
