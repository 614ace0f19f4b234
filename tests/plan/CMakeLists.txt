hotfire_test(plan . hotfire::plan)
# The library's and the manual's scenarios name the broker's fault points and probes.
set_property(TARGET plan_test PROPERTY LINK_LIBRARY_OVERRIDE_hotfire_broker WHOLE_ARCHIVE)
