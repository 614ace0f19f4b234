hotfire_library(observe .)
target_link_libraries(hotfire_observe
  PUBLIC hotfire::cluster PRIVATE hotfire::broker absl::flat_hash_map)
