find_package(Boost 1.81 REQUIRED)
find_package(yaml-cpp REQUIRED)

# Each library scenario becomes a string literal, and a change to one reconfigures the build.
set(folder ${PROJECT_SOURCE_DIR}/scenarios/library)
file(GLOB names CONFIGURE_DEPENDS RELATIVE ${folder} ${folder}/*.yaml)
list(TRANSFORM names REPLACE "\\.yaml$" "")
list(SORT names)
list(LENGTH names count)
set(entries "")
foreach(name ${names})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/${name}.yaml)
  file(READ ${folder}/${name}.yaml text HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" text "${text}")
  string(APPEND entries "      {\"${name}\", \"${text}\"},\n")
endforeach()
configure_file(library.cc.in library.cc @ONLY)

hotfire_library(plan .)
target_sources(hotfire_plan PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/library.cc)
target_link_libraries(hotfire_plan
  PUBLIC hotfire::broker PRIVATE $<BUILD_INTERFACE:Boost::headers> yaml-cpp)
