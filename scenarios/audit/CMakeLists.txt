hotfire_library(audit .)
target_link_libraries(hotfire_audit PUBLIC hotfire::plan hotfire::reports hotfire::model)
