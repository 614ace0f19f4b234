# hotfire::sim, and what `cmake --install` puts in place for find_package(hotfire).
# Its components are `library` and `program`.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
include(${CMAKE_CURRENT_LIST_DIR}/hotfire-scenarios.cmake)  # For those who use FetchContent.

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/hotfire)
set(sim_parts runtime world search)
list(TRANSFORM sim_parts PREPEND hotfire_ OUTPUT_VARIABLE sim_libraries)

add_library(hotfire_sim INTERFACE)
add_library(hotfire::sim ALIAS hotfire_sim)
set_target_properties(hotfire_sim PROPERTIES EXPORT_NAME sim)
target_link_libraries(hotfire_sim INTERFACE ${sim_libraries})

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

hotfire_build_before_install(library ${sim_libraries} hotfire_live hotfire_testing)
hotfire_export(sim hotfire_sim ${sim_libraries})
hotfire_export(live hotfire_live)
hotfire_export(testing hotfire_testing)

set(header_dir ${CMAKE_INSTALL_INCLUDEDIR}/hotfire/sim)
install(FILES sim/sim.h DESTINATION ${header_dir} COMPONENT library)
install(FILES sim/live/live.h DESTINATION ${header_dir}/live COMPONENT library)
foreach(folder ${sim_parts} testing)
  install(DIRECTORY sim/${folder} DESTINATION ${header_dir} COMPONENT library
    FILES_MATCHING PATTERN *.h)
endforeach()

write_basic_package_version_file(hotfire-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/hotfire-config.cmake cmake/hotfire-scenarios.cmake
  ${PROJECT_BINARY_DIR}/hotfire-config-version.cmake
  DESTINATION ${package_dir} COMPONENT library)

if(TARGET hotfire)
  hotfire_build_before_install(program hotfire)
  install(TARGETS hotfire COMPONENT program)
endif()
