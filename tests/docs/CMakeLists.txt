# Debian's modules are only for Debian's Python, which another may hide on the PATH.
find_program(HOTFIRE_SYSTEM_PYTHON python3 HINTS /usr/bin REQUIRED)

set(environment HOTFIRE=$<TARGET_FILE:hotfire> CXX=${CMAKE_CXX_COMPILER}
  HOTFIRE_INCLUDE_DIR=${HOTFIRE_INCLUDE_DIR})

foreach(suite commands completion listings pages schema)
  add_test(NAME Docs.${suite} COMMAND ${HOTFIRE_SYSTEM_PYTHON} -B -m unittest test_${suite}.py
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(Docs.${suite} PROPERTIES TIMEOUT 600
    ENVIRONMENT "${environment}")
endforeach()
