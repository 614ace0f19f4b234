find_package(Boost 1.81 REQUIRED)
find_package(nlohmann_json REQUIRED)
pkg_check_modules(libdeflate REQUIRED IMPORTED_TARGET libdeflate)

# Only the build of this library reads them, so a project that takes only hotfire::sim needs neither.
set(HOTFIRE_DYGRAPHS /usr/share/javascript/dygraphs/dygraph.min.js
  CACHE FILEPATH "The chart library that goes into report.html")
set(HOTFIRE_DYGRAPHS_LICENCE /usr/share/doc/libjs-dygraphs/copyright
  CACHE FILEPATH "Its licence, which goes in with it")

file(GLOB page CONFIGURE_DEPENDS page/*.html page/*.css page/*.js)
add_custom_command(OUTPUT page_text.cc BYPRODUCTS page.html
  COMMAND ${CMAKE_COMMAND} -DOUT=${CMAKE_CURRENT_BINARY_DIR} -DCHARTS=${HOTFIRE_DYGRAPHS}
    -DCHARTS_LICENCE=${HOTFIRE_DYGRAPHS_LICENCE} -P ${CMAKE_CURRENT_SOURCE_DIR}/page/embed.cmake
  DEPENDS ${page} page/embed.cmake VERBATIM)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/page_text.cc
  PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)

hotfire_library(reports .)
target_sources(hotfire_reports PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/page_text.cc)
target_link_libraries(hotfire_reports
  PUBLIC hotfire::runtime hotfire::model
  PRIVATE Boost::headers nlohmann_json::nlohmann_json PkgConfig::libdeflate)
