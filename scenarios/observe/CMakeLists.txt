find_package(nlohmann_json REQUIRED)

hotfire_library(observe .)
target_link_libraries(hotfire_observe
  PUBLIC hotfire::cluster PRIVATE hotfire::broker nlohmann_json::nlohmann_json)
