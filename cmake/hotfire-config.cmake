# find_package(hotfire [COMPONENTS live testing]) gives hotfire::sim, and hotfire::live and
# hotfire::testing if asked.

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
include(${CMAKE_CURRENT_LIST_DIR}/hotfire-scenarios.cmake)

foreach(hotfire_component IN LISTS hotfire_FIND_COMPONENTS)
  if(hotfire_component STREQUAL "live")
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
      "Hotfire has no component '${hotfire_component}'. There are sim, live and testing.")
  endif()
endforeach()
