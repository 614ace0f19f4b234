hotfire_library(runtime runtime)
target_link_libraries(hotfire_runtime PUBLIC absl::status absl::statusor fmt::fmt)

hotfire_library(world world)
target_link_libraries(hotfire_world PUBLIC hotfire::runtime absl::btree absl::cleanup
  absl::flat_hash_map absl::inlined_vector)

add_library(hotfire_sim INTERFACE)
add_library(hotfire::sim ALIAS hotfire_sim)
set_target_properties(hotfire_sim PROPERTIES EXPORT_NAME sim)
target_link_libraries(hotfire_sim INTERFACE hotfire_runtime hotfire_world hotfire_search)

hotfire_add_folders()
