find_package(nlohmann_json REQUIRED)

hotfire_test(serve . hotfire::live hotfire::broker hotfire::reports nlohmann_json::nlohmann_json)
add_dependencies(serve_test hotfire)
target_compile_definitions(serve_test PRIVATE HOTFIRE_PROGRAM="$<TARGET_FILE:hotfire>")
