find_package(nlohmann_json REQUIRED)

# The program with a runner that crashes, throws or drifts on purpose.
add_executable(misbehaving_hotfire misbehaving/run_plan.cc)
target_compile_options(misbehaving_hotfire PRIVATE ${HOTFIRE_WARNINGS})
target_link_libraries(misbehaving_hotfire PRIVATE hotfire_cli)

hotfire_test(cli . hotfire::reports nlohmann_json::nlohmann_json)
add_dependencies(cli_test hotfire misbehaving_hotfire)
target_compile_definitions(cli_test PRIVATE
  HOTFIRE_PROGRAM="$<TARGET_FILE:hotfire>"
  MISBEHAVING_PROGRAM="$<TARGET_FILE:misbehaving_hotfire>")
