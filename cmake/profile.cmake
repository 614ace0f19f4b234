# Profile-guided optimisation of the code that a run spends its time in. `./dev profile` records
# profile.tar.xz again. A function that has changed since is optimised as if there were none.

set(HOTFIRE_PROFILE "" CACHE STRING "With Clang: `use` the checked-in profile, or `record` one")

if(NOT HOTFIRE_PROFILE OR NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  return()
endif()

# The profile then names a function's file without its folder, so it suits any checkout.
set(options "SHELL:-mllvm -static-func-full-module-prefix=false")
if(HOTFIRE_PROFILE STREQUAL "record")
  list(APPEND options -fprofile-generate)
  target_link_options(hotfire PRIVATE -fprofile-generate)
else()
  # A new profile goes to a new folder, so that the flags change and the code is compiled again.
  set(archive ${CMAKE_CURRENT_LIST_DIR}/profile.tar.xz)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${archive})
  file(MD5 ${archive} hash)
  set(folder ${PROJECT_BINARY_DIR}/profiles/${hash})
  file(ARCHIVE_EXTRACT INPUT ${archive} DESTINATION ${folder})
  list(APPEND options -fprofile-use=${folder}/release.profdata -Wno-backend-plugin)
endif()

foreach(library runtime world broker model cluster)
  target_compile_options(hotfire_${library} PRIVATE ${options})
endforeach()
