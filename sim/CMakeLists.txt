hotfire_library(runtime runtime)
target_link_libraries(hotfire_runtime PUBLIC absl::status absl::statusor fmt::fmt)

hotfire_library(world world)
target_link_libraries(hotfire_world PUBLIC hotfire::runtime absl::btree absl::cleanup
  absl::flat_hash_map absl::inlined_vector)

hotfire_add_folders()
