add_executable(hotfire_engine_bench engine_bench.cc)
target_compile_options(hotfire_engine_bench PRIVATE ${HOTFIRE_WARNINGS})
target_link_libraries(hotfire_engine_bench PRIVATE hotfire::world)

# Each workload checks its own results, whatever its speed.
foreach(workload timers echo churn deadlines)
  add_test(NAME EngineBench.${workload} COMMAND hotfire_engine_bench ${workload})
endforeach()
