hotfire_library(cluster .)
target_link_libraries(hotfire_cluster
  PUBLIC hotfire::plan hotfire::model hotfire::world PRIVATE hotfire::broker absl::cleanup
  absl::flat_hash_map)
