find_package(Boost 1.81 REQUIRED)

hotfire_library(model . observed)
target_link_libraries(hotfire_model
  PUBLIC hotfire::runtime absl::btree absl::flat_hash_map absl::flat_hash_set
  PRIVATE $<BUILD_INTERFACE:Boost::headers>)
