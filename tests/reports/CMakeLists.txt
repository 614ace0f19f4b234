find_package(Python3 3.11 REQUIRED)

hotfire_test(reports . hotfire::reports)
hotfire_add_scenarios(broker-crash SEEDS 2 PREFIX Reports.registered.)

foreach(suite ci page replay)
  add_test(NAME Reports.${suite} COMMAND Python3::Interpreter -B -m unittest test_${suite}.py
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(Reports.${suite} PROPERTIES TIMEOUT 600
    ENVIRONMENT "HOTFIRE=$<TARGET_FILE:hotfire>")
endforeach()
