add_executable(hotfire_cluster_bench cluster_bench.cc)
target_compile_options(hotfire_cluster_bench PRIVATE ${HOTFIRE_WARNINGS})
target_link_libraries(hotfire_cluster_bench PRIVATE hotfire::cluster)

# The workloads must hold every invariant, whatever their speed.
add_test(NAME ClusterBench.Holds
  COMMAND ${PROJECT_SOURCE_DIR}/tests/bench/run ${PROJECT_BINARY_DIR} --quick cluster)
