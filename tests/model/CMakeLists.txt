hotfire_test(model . hotfire::model)
