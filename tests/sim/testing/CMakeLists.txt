# A program whose tests fail on purpose, each in its own way. seeds_test.cc runs it.
add_executable(failing_seeds failing/failing_seeds.cc)
target_compile_options(failing_seeds PRIVATE ${HOTFIRE_WARNINGS})
target_link_libraries(failing_seeds PRIVATE hotfire::testing GTest::gtest_main)

hotfire_test(testing . hotfire::testing)
add_dependencies(testing_test failing_seeds)
target_compile_definitions(testing_test PRIVATE FAILING_SEEDS="$<TARGET_FILE:failing_seeds>")
