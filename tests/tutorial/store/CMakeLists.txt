cmake_minimum_required(VERSION 3.25)
project(store LANGUAGES CXX)

find_package(hotfire REQUIRED COMPONENTS testing live)
find_package(GTest REQUIRED)

add_library(store OBJECT replica.cc client.cc append.cc)
target_link_libraries(store PUBLIC hotfire::runtime)

add_executable(store_test store_test.cc)
target_link_libraries(store_test PRIVATE store hotfire::testing GTest::gtest_main)

add_executable(replica main.cc)
target_link_libraries(replica PRIVATE store hotfire::live)
