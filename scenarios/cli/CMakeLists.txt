find_package(Boost 1.81 REQUIRED)
find_package(CLI11 REQUIRED)

# All of the program but RunPlan, so that a test can link one that misbehaves.
file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(hotfire_cli OBJECT ${sources})
target_compile_options(hotfire_cli PRIVATE ${HOTFIRE_WARNINGS})
hotfire_use_precompiled(hotfire_cli common)
target_compile_definitions(hotfire_cli PRIVATE HOTFIRE_VERSION="${PROJECT_VERSION}")
target_link_libraries(hotfire_cli
  PUBLIC hotfire::plan hotfire::reports hotfire::search hotfire::live hotfire::serve hotfire::trace
  PRIVATE Boost::headers CLI11::CLI11)

target_link_libraries(hotfire_cli PUBLIC hotfire::audit)

add_executable(hotfire)
set_target_properties(hotfire PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(hotfire PRIVATE hotfire_cli hotfire::cluster)
