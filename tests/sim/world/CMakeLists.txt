hotfire_test(world . hotfire::world)
