find_package(Boost 1.81 REQUIRED)
find_package(Threads REQUIRED)

hotfire_library(live .)
# Asio is all headers and appears in none of ours, so users of the installed library need no Boost.
target_link_libraries(hotfire_live
  PUBLIC hotfire::runtime hotfire::world
  PRIVATE Threads::Threads $<BUILD_INTERFACE:Boost::headers>)
