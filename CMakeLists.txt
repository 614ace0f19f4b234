cmake_minimum_required(VERSION 3.25)
project(hotfire VERSION 0.1.0 LANGUAGES CXX
  DESCRIPTION "Deterministic simulation tester for RocketMQ-compatible clusters")

option(HOTFIRE_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(HOTFIRE_WERROR "Treat compiler warnings as errors" OFF)

include(cmake/compiler.cmake)
include(cmake/precompile.cmake)
include(cmake/targets.cmake)
include(cmake/hotfire-scenarios.cmake)

find_package(absl REQUIRED)
find_package(fmt REQUIRED)
find_package(PkgConfig REQUIRED)
hotfire_precompile(common fmt::fmt)

foreach(folder sim broker model reports scenarios)
  add_subdirectory(${folder})
endforeach()
include(cmake/profile.cmake)
include(cmake/sanitize.cmake)

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/install.cmake)
  include(cmake/package.cmake)
else()
  # Another project then builds only what it links.
  set_directory_properties(PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

if(HOTFIRE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
