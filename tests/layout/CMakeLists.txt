set(here ${CMAKE_CURRENT_SOURCE_DIR})

add_test(NAME Layout.folders_include_only_what_they_may
  COMMAND ${here}/check_includes.sh ${PROJECT_SOURCE_DIR})
add_test(NAME Layout.a_forbidden_include_is_found COMMAND ${here}/self_test.sh includes)
add_test(NAME Layout.no_loop_awaits_after_a_short_circuit
  COMMAND ${here}/check_awaits.sh broker scenarios sim WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
add_test(NAME Layout.such_a_loop_is_found COMMAND ${here}/self_test.sh awaits)

# Every library of the broker folder, and the runtime that they stand on.
get_directory_property(node_code DIRECTORY ${PROJECT_SOURCE_DIR}/broker BUILDSYSTEM_TARGETS)
list(APPEND node_code hotfire_runtime)
list(TRANSFORM node_code REPLACE ".+" "$<TARGET_FILE:\\0>")
add_test(NAME Layout.the_broker_makes_no_system_call COMMAND ${here}/check_symbols.sh ${node_code})

add_library(impure STATIC impure.cc)
target_link_libraries(impure PRIVATE hotfire::runtime)
target_compile_options(impure PRIVATE ${HOTFIRE_WARNINGS})
add_test(NAME Layout.a_system_call_is_found
  COMMAND ${here}/self_test.sh symbols $<TARGET_FILE:impure>)

set_tests_properties(Layout.the_broker_makes_no_system_call Layout.a_system_call_is_found
  PROPERTIES ENVIRONMENT NM=${CMAKE_NM})
