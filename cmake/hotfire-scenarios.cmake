# hotfire_add_scenarios(SCENARIO... [SEEDS COUNT] [PREFIX TEXT] [ARGS ARG...]
#                       [PROPERTIES NAME VALUE...])
#
# Adds a CTest test that runs each scenario. A SCENARIO is a file, a folder of them or the name of a
# library scenario. A test is called PREFIX (by default "hotfire.") and the scenario's name, has the
# label "hotfire", and leaves its reports in hotfire-out/TEST under the current binary folder.
# ARGS go to `hotfire run`. The program is this build's own, or else HOTFIRE_PROGRAM.
include_guard(GLOBAL)

function(_hotfire_find_program result)
  if(TARGET hotfire)
    # A project that takes Hotfire with EXCLUDE_FROM_ALL still needs the program for its tests.
    if(NOT TARGET hotfire_for_scenarios)
      add_custom_target(hotfire_for_scenarios ALL)
      add_dependencies(hotfire_for_scenarios hotfire)
    endif()
    set(${result} hotfire PARENT_SCOPE)
  else()
    # This file is installed in lib/cmake/hotfire, or one folder deeper.
    set(here ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
    find_program(HOTFIRE_PROGRAM hotfire HINTS ${here}/../../../bin ${here}/../../../../bin REQUIRED)
    set(${result} ${HOTFIRE_PROGRAM} PARENT_SCOPE)
  endif()
endfunction()

function(hotfire_add_scenarios)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "SEEDS;PREFIX" "ARGS;PROPERTIES")
  if(NOT arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "hotfire_add_scenarios needs a file, a folder or a library scenario")
  endif()
  if(NOT DEFINED arg_PREFIX)
    set(arg_PREFIX hotfire.)
  endif()
  if(DEFINED arg_SEEDS)
    list(APPEND arg_ARGS --seeds ${arg_SEEDS})
  endif()
  _hotfire_find_program(program)

  set(scenarios "")
  foreach(scenario IN LISTS arg_UNPARSED_ARGUMENTS)
    cmake_path(ABSOLUTE_PATH scenario OUTPUT_VARIABLE path)
    if(IS_DIRECTORY "${path}")
      file(GLOB files CONFIGURE_DEPENDS "${path}/[!.]*.yaml" "${path}/[!.]*.yml")
      if(NOT files)
        message(FATAL_ERROR "hotfire_add_scenarios: ${path} holds no .yaml or .yml file")
      endif()
      list(APPEND scenarios ${files})
    elseif(EXISTS "${path}")
      list(APPEND scenarios "${path}")
    elseif(scenario MATCHES "^[a-z0-9-]+$")
      list(APPEND scenarios ${scenario})
    else()
      message(FATAL_ERROR "hotfire_add_scenarios: there is no ${path}")
    endif()
  endforeach()

  foreach(scenario IN LISTS scenarios)
    cmake_path(GET scenario STEM LAST_ONLY name)
    set(test "${arg_PREFIX}${name}")
    add_test(NAME "${test}" COMMAND "${program}" run "${scenario}" ${arg_ARGS}
      --out "${CMAKE_CURRENT_BINARY_DIR}/hotfire-out/${test}")
    set_tests_properties("${test}" PROPERTIES LABELS hotfire ${arg_PROPERTIES})
  endforeach()
endfunction()
