find_package(Boost 1.81 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

foreach(shell bash zsh fish)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS shells/hotfire.${shell})
  file(READ shells/hotfire.${shell} ${shell})
endforeach()
configure_file(shells/scripts.cc.in scripts.cc @ONLY)

# All of the program but RunPlan, so that a test can link one that misbehaves.
file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(hotfire_cli OBJECT ${sources} ${CMAKE_CURRENT_BINARY_DIR}/scripts.cc)
target_compile_options(hotfire_cli PRIVATE ${HOTFIRE_WARNINGS})
hotfire_use_precompiled(hotfire_cli common)
target_compile_definitions(hotfire_cli PRIVATE HOTFIRE_VERSION="${PROJECT_VERSION}")
target_link_libraries(hotfire_cli
  PUBLIC hotfire::plan hotfire::reports hotfire::search hotfire::live hotfire::serve hotfire::trace
  hotfire::audit PRIVATE Boost::headers CLI11::CLI11 nlohmann_json::nlohmann_json)

add_executable(hotfire)
set_target_properties(hotfire PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(hotfire PRIVATE hotfire_cli hotfire::cluster)
