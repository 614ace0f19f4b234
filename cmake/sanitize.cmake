# Makes a build under the sanitizers cheap enough for CI. Optimising instrumented code is what takes
# the time, so the asan preset is at -O0, and only the code that a run spends its time in is at -O1.

option(HOTFIRE_OPTIMISE_RUNS "Optimise the libraries that a run spends its time in" OFF)
if(NOT HOTFIRE_OPTIMISE_RUNS)
  return()
endif()

# A precompiled header suits one level of optimisation.
hotfire_precompile(optimised fmt::fmt)
if(HOTFIRE_PRECOMPILE)
  target_compile_options(hotfire_optimised_headers PRIVATE -O1)
endif()

# These checks of each pointer are slow to optimise. AddressSanitizer sees most of what they
# do, and the fuzz preset has them.
foreach(library runtime world broker model cluster)
  target_compile_options(hotfire_${library} PRIVATE
    -O1 -fno-sanitize=null,alignment,object-size,pointer-overflow,vptr)
  if(HOTFIRE_PRECOMPILE)
    set_property(TARGET hotfire_${library}
      PROPERTY PRECOMPILE_HEADERS_REUSE_FROM hotfire_optimised_headers)
    add_dependencies(hotfire_${library} hotfire_optimised_headers)
  endif()
endforeach()
