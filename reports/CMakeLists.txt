find_package(nlohmann_json REQUIRED)

hotfire_library(reports .)
target_link_libraries(hotfire_reports PUBLIC hotfire::runtime PRIVATE nlohmann_json::nlohmann_json)
