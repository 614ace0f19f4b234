cmake_minimum_required(VERSION 3.25)
project(billing LANGUAGES CXX)

if(HOTFIRE_URL)
  include(FetchContent)
  FetchContent_Declare(hotfire GIT_REPOSITORY ${HOTFIRE_URL} GIT_TAG main)
  FetchContent_MakeAvailable(hotfire)
else()
  find_package(hotfire 0.1 REQUIRED COMPONENTS cluster testing)
endif()
find_package(GTest REQUIRED)

enable_testing()
add_executable(billing_test billing_test.cc)
target_link_libraries(billing_test PRIVATE hotfire::cluster hotfire::testing GTest::gtest_main)
add_test(NAME billing COMMAND billing_test)

add_executable(hello hello.cc)
target_link_libraries(hello PRIVATE hotfire::sim)
add_test(NAME hello COMMAND hello)

hotfire_add_scenarios(scenarios broker-crash SEEDS 2)
