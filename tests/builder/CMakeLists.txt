hotfire_test(builder . hotfire::cluster hotfire::testing)
target_sources(builder_test PRIVATE ../install/outside/billing_test.cc)
