pkg_check_modules(libdeflate REQUIRED IMPORTED_TARGET libdeflate)

hotfire_library(config config)
target_link_libraries(hotfire_config PUBLIC hotfire::runtime)

hotfire_library(broker
  protocol remoting nameserver store filter replication transaction delay pop server client
  raft controller)
target_link_libraries(hotfire_broker
  PUBLIC hotfire::config absl::btree absl::cleanup
  PRIVATE PkgConfig::libdeflate)
