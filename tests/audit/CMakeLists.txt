find_package(nlohmann_json REQUIRED)

hotfire_test(audit . hotfire::audit nlohmann_json::nlohmann_json)
add_dependencies(audit_test hotfire)
target_compile_definitions(audit_test PRIVATE HOTFIRE_PROGRAM="$<TARGET_FILE:hotfire>")
