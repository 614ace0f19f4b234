find_package(nlohmann_json REQUIRED)
find_package(Python3 3.11 REQUIRED)

hotfire_test(audit . hotfire::audit nlohmann_json::nlohmann_json)
add_dependencies(audit_test hotfire)
target_compile_definitions(audit_test PRIVATE HOTFIRE_PROGRAM="$<TARGET_FILE:hotfire>")

add_test(NAME Audit.page COMMAND Python3::Interpreter -B -m unittest test_page.py
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(Audit.page PROPERTIES TIMEOUT 600
  ENVIRONMENT "HOTFIRE=$<TARGET_FILE:hotfire>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/reports")
