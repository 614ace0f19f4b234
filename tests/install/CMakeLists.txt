add_test(NAME Install.outside_projects_build_and_run
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install_test.sh ${PROJECT_BINARY_DIR} $<TARGET_EXISTS:hotfire>)
# The outside projects need this build's compiler, and its sanitizers if it has any.
set_tests_properties(Install.outside_projects_build_and_run PROPERTIES TIMEOUT 900 ENVIRONMENT
  "CXX=${CMAKE_CXX_COMPILER};CXXFLAGS=${CMAKE_CXX_FLAGS};CMAKE_GENERATOR=${CMAKE_GENERATOR}")
