hotfire_test(world . hotfire::world)
# GCC 14 wrongly reports the value in `(co_await task).value()`.
target_compile_options(world_test PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
