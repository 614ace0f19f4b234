hotfire_test(observed . hotfire::observe hotfire::broker)

add_test(NAME Check.JudgesTheManualsExample
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_test.sh $<TARGET_FILE:hotfire>
    ${PROJECT_SOURCE_DIR}/docs/history.md)
