pkg_check_modules(libdeflate REQUIRED IMPORTED_TARGET libdeflate)
find_package(ZLIB REQUIRED)

hotfire_library(config config)
target_link_libraries(hotfire_config PUBLIC hotfire::runtime)

hotfire_library(broker
  protocol remoting nameserver store filter replication transaction delay server client)
target_link_libraries(hotfire_broker
  PUBLIC hotfire::config absl::btree
  PRIVATE PkgConfig::libdeflate ZLIB::ZLIB)
