hotfire_test(plan . hotfire::plan)
