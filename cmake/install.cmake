# What `cmake --install` puts in place. Its components are `library` and `program`.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/hotfire)
set(sim_libraries hotfire_runtime hotfire_world hotfire_search)
set(cluster_libraries hotfire_config hotfire_broker hotfire_model hotfire_plan hotfire_cluster)

# A tree in which only some targets were built, as by `./dev build`, still installs whole.
function(hotfire_build_before_install component)
  install(CODE "
    execute_process(COMMAND \"${CMAKE_COMMAND}\" --build \"${CMAKE_BINARY_DIR}\" --config $<CONFIG>
      --target ${ARGN} COMMAND_ERROR_IS_FATAL ANY)" COMPONENT ${component})
endfunction()

# Each set has a file of its own, so that a user needs the dependencies of only those asked for.
function(hotfire_export set)
  install(TARGETS ${ARGN} EXPORT hotfire-${set} COMPONENT library
    INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT hotfire-${set} NAMESPACE hotfire:: DESTINATION ${package_dir} COMPONENT library)
endfunction()

hotfire_build_before_install(library
  ${sim_libraries} ${cluster_libraries} hotfire_live hotfire_testing)
hotfire_export(sim hotfire_sim ${sim_libraries})
hotfire_export(cluster ${cluster_libraries})
hotfire_export(live hotfire_live)
hotfire_export(testing hotfire_testing)

set(header_dir ${CMAKE_INSTALL_INCLUDEDIR}/hotfire)
install(FILES sim/sim.h DESTINATION ${header_dir}/sim COMPONENT library)
install(FILES sim/live/live.h DESTINATION ${header_dir}/sim/live COMPONENT library)
foreach(folder sim/runtime sim/world sim/search sim/testing broker model scenarios/plan
    scenarios/cluster)
  install(DIRECTORY ${folder}/ DESTINATION ${header_dir}/${folder} COMPONENT library
    FILES_MATCHING PATTERN *.h)
endforeach()

write_basic_package_version_file(hotfire-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/hotfire-config.cmake cmake/hotfire-scenarios.cmake
  ${PROJECT_BINARY_DIR}/hotfire-config-version.cmake
  DESTINATION ${package_dir} COMPONENT library)

add_custom_command(OUTPUT scenario.schema.json DEPENDS hotfire
  COMMAND hotfire schema > scenario.schema.json)
add_custom_target(hotfire_schema DEPENDS scenario.schema.json)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME program)
set(data ${CMAKE_INSTALL_DATADIR})
set(shells scenarios/cli/shells)
hotfire_build_before_install(program hotfire_schema)
install(TARGETS hotfire)
install(FILES ${shells}/hotfire.bash DESTINATION ${data}/bash-completion/completions RENAME hotfire)
install(FILES ${shells}/hotfire.zsh DESTINATION ${data}/zsh/vendor-completions RENAME _hotfire)
install(FILES ${shells}/hotfire.fish DESTINATION ${data}/fish/vendor_completions.d)
# Container images often leave out share/doc, so what a user may pass to a program is not there.
install(FILES ${PROJECT_BINARY_DIR}/scenario.schema.json DESTINATION ${data}/hotfire)
install(DIRECTORY scenarios/library docs/example-conf DESTINATION ${data}/hotfire)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
