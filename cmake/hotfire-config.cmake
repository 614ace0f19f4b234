# find_package(hotfire [COMPONENTS cluster live testing]) gives hotfire_add_scenarios(),
# hotfire::sim, and hotfire::NAME for each component.

include(${CMAKE_CURRENT_LIST_DIR}/hotfire-scenarios.cmake)
if(NOT CMAKE_CXX_COMPILER_LOADED AND NOT hotfire_FIND_COMPONENTS)
  return()  # A project with no C++ can still register scenarios.
endif()

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  set(hotfire_FOUND FALSE)
  set(hotfire_NOT_FOUND_MESSAGE "GCC ${CMAKE_CXX_COMPILER_VERSION} miscompiles coroutines. \
Use Clang 19 (-DCMAKE_CXX_COMPILER=clang++-19) or GCC 13 or later.")
  return()
endif()

include(CMakeFindDependencyMacro)
find_dependency(absl)
find_dependency(fmt)
include(${CMAKE_CURRENT_LIST_DIR}/hotfire-sim.cmake)

foreach(hotfire_component IN LISTS hotfire_FIND_COMPONENTS)
  if(hotfire_component STREQUAL "cluster")
    find_dependency(yaml-cpp)
    find_dependency(PkgConfig)
    pkg_check_modules(libdeflate REQUIRED IMPORTED_TARGET libdeflate)
    include(${CMAKE_CURRENT_LIST_DIR}/hotfire-cluster.cmake)
  elseif(hotfire_component STREQUAL "live")
    find_dependency(Threads)
    include(${CMAKE_CURRENT_LIST_DIR}/hotfire-live.cmake)
  elseif(hotfire_component STREQUAL "testing")
    find_dependency(GTest)
    find_dependency(rapidcheck)
    include(${CMAKE_CURRENT_LIST_DIR}/hotfire-testing.cmake)
  endif()

  if(TARGET hotfire::${hotfire_component})
    set(hotfire_${hotfire_component}_FOUND TRUE)
  elseif(hotfire_FIND_REQUIRED_${hotfire_component})
    set(hotfire_FOUND FALSE)
    set(hotfire_NOT_FOUND_MESSAGE
      "Hotfire has no component '${hotfire_component}'. There are sim, cluster, live and testing.")
  endif()
endforeach()
