find_package(yaml-cpp REQUIRED)

hotfire_library(plan .)
target_link_libraries(hotfire_plan PUBLIC hotfire::config PRIVATE yaml-cpp)
