hotfire_test(plan . hotfire::plan)
# The library's and the manual's scenarios name the broker's fault points and probes.
target_link_libraries(plan_test PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,hotfire_broker>)
