hotfire_test(property . hotfire::cluster)

# Only a sweep checks a scenario's `expect`.
add_test(NAME Library.MeetsItsExpectations
  COMMAND hotfire run ${PROJECT_SOURCE_DIR}/scenarios/library --seeds 30 --jobs 1 --out out)

add_test(NAME Regressions.StayFixed
  COMMAND hotfire run ${PROJECT_SOURCE_DIR}/tests/regressions --jobs 1 --out regressions)
