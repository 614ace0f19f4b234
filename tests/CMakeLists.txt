find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)
hotfire_precompile(test "fmt::fmt;GTest::gmock" <gmock/gmock.h> <gtest/gtest.h>)

# hotfire_test(NAME FOLDER LIBRARY...) makes the GoogleTest program NAME_test from a folder.
function(hotfire_test name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cc)
  add_executable(${name}_test ${sources})
  target_compile_options(${name}_test PRIVATE ${HOTFIRE_WARNINGS})
  target_compile_definitions(${name}_test PRIVATE HOTFIRE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(${name}_test PRIVATE ${ARGN} GTest::gmock GTest::gtest_main rapidcheck)
  hotfire_use_precompiled(${name}_test test)
  # A fixed RapidCheck seed keeps the properties repeatable.
  gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST
    PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1" TIMEOUT 600)
endfunction()

file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt sim/*/CMakeLists.txt)
foreach(list ${lists})
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

# What .ci/run needs for the tests that it runs in the release build.
add_custom_target(slow_tests)
add_dependencies(slow_tests hotfire hotfire_cluster_bench hotfire_engine_bench
  audit_test cli_test observed_test property_test)
