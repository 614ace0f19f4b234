find_package(Boost 1.81 REQUIRED)

hotfire_library(serve .)
target_link_libraries(hotfire_serve
  PUBLIC hotfire::live hotfire::observe hotfire::cluster hotfire::broker
  PRIVATE hotfire::reports Boost::headers)
