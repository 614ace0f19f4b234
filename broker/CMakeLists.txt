pkg_check_modules(libdeflate REQUIRED IMPORTED_TARGET libdeflate)

hotfire_library(config config)
target_link_libraries(hotfire_config PUBLIC hotfire::runtime)
