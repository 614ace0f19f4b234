# The tutorial's code, built in this tree. tests/install builds it by its own CMake lists.

add_compile_options(${HOTFIRE_WARNINGS})

add_executable(tutorial_hello hello/hello.cc)
target_link_libraries(tutorial_hello PRIVATE hotfire::sim)

add_library(tutorial_store OBJECT store/replica.cc store/client.cc)
target_link_libraries(tutorial_store PUBLIC hotfire::runtime)
add_library(tutorial_sweep OBJECT store/store_test.cc)
target_link_libraries(tutorial_sweep PUBLIC hotfire::testing GTest::gtest_main)

add_executable(tutorial_buggy store/append.cc)
target_link_libraries(tutorial_buggy PRIVATE tutorial_store tutorial_sweep)
add_executable(tutorial_fixed store/append_fixed.cc)
target_link_libraries(tutorial_fixed PRIVATE tutorial_store tutorial_sweep)
add_executable(tutorial_replica store/main.cc store/append_fixed.cc)
target_link_libraries(tutorial_replica PRIVATE tutorial_store hotfire::live)

foreach(step hello sweep_finds_the_bug schedule_shrinks fix_holds replica_runs_live listings_match)
  add_test(NAME Tutorial.${step} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/follow.sh ${step})
  set_tests_properties(Tutorial.${step} PROPERTIES TIMEOUT 300)
endforeach()
