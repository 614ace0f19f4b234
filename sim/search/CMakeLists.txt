hotfire_library(search .)
target_link_libraries(hotfire_search PUBLIC hotfire::world)
