find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

hotfire_library(testing .)
target_link_libraries(hotfire_testing PUBLIC hotfire::sim GTest::gtest rapidcheck)
