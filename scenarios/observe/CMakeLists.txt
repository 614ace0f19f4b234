find_package(nlohmann_json REQUIRED)

hotfire_library(observe .)
target_link_libraries(hotfire_observe
  PUBLIC hotfire::cluster PRIVATE hotfire::broker nlohmann_json::nlohmann_json)
# GCC 14 wrongly reports a bound inside fmt 9's formatting of floats.
set_source_files_properties(write_history.cc PROPERTIES
  COMPILE_OPTIONS "$<$<CXX_COMPILER_ID:GNU>:-Wno-array-bounds;-Wno-stringop-overflow>")
