hotfire_library(trace .)
target_link_libraries(hotfire_trace PUBLIC hotfire::cluster hotfire::reports)
