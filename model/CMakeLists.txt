find_package(Boost 1.81 REQUIRED)

hotfire_library(model .)
target_link_libraries(hotfire_model PUBLIC hotfire::runtime absl::btree PRIVATE Boost::headers)
