function(hotfire_install_test name script)
  add_test(NAME Install.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${PROJECT_BINARY_DIR})
  # The outside projects need this build's compiler, and its sanitizers if it has any.
  # An installation first brings the build up to date, which two must not do at once.
  set_tests_properties(Install.${name} PROPERTIES TIMEOUT 900 RESOURCE_LOCK build_tree ENVIRONMENT
    "CXX=${CMAKE_CXX_COMPILER};CXXFLAGS=${CMAKE_CXX_FLAGS};CMAKE_GENERATOR=${CMAKE_GENERATOR}")
endfunction()

hotfire_install_test(outside_projects_build_and_run install_test.sh)
hotfire_install_test(packages_work_away_from_the_checkout package_test.sh)
hotfire_install_test(fetch_content_builds_only_what_is_used fetch_test.sh)
