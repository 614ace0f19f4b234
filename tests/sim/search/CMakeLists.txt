hotfire_test(search . hotfire::search)
