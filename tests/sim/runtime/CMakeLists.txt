hotfire_test(runtime . hotfire::world)
# Unoptimised code makes no tail calls, which is what the tests of long chains need.
set_source_files_properties(task_test.cc PROPERTIES COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON)
