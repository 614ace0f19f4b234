hotfire_library(model .)
target_link_libraries(hotfire_model PUBLIC hotfire::runtime PRIVATE absl::btree)
