# Each file of targets/ is a program: a fuzzer under the fuzz preset, and otherwise a test that
# goes through the files of its folder in cases/.
option(HOTFIRE_FUZZ "Link the targets of tests/fuzz with libFuzzer" OFF)

add_library(fuzz_support OBJECT servers.cc
  $<IF:$<BOOL:${HOTFIRE_FUZZ}>,libfuzzer_entry.cc,replay_cases.cc>)
target_compile_options(fuzz_support PRIVATE ${HOTFIRE_WARNINGS})
target_link_libraries(fuzz_support PUBLIC hotfire::broker hotfire::world)
hotfire_use_precompiled(fuzz_support common)

file(GLOB sources CONFIGURE_DEPENDS targets/*.cc)
foreach(source ${sources})
  cmake_path(GET source STEM name)
  add_executable(fuzz_${name} ${source})
  target_compile_options(fuzz_${name} PRIVATE ${HOTFIRE_WARNINGS})
  target_link_libraries(fuzz_${name} PRIVATE fuzz_support)
  hotfire_use_precompiled(fuzz_${name} common)
  if(HOTFIRE_FUZZ)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_test(NAME FuzzCases.${name} COMMAND fuzz_${name} ${CMAKE_CURRENT_SOURCE_DIR}/cases/${name})
    set_tests_properties(FuzzCases.${name} PROPERTIES TIMEOUT 300)
  endif()
endforeach()

target_link_libraries(fuzz_frames PRIVATE hotfire::serve)
target_link_libraries(fuzz_scenarios PRIVATE hotfire::plan)
target_link_libraries(fuzz_histories PRIVATE hotfire::observe)
