# Other projects' headers, which take half of a typical file's compile time, are compiled once.
# The gcc preset does without, and so finds a missing #include.

string(COMPARE EQUAL ${CMAKE_CXX_COMPILER_ID} Clang with_clang)
option(HOTFIRE_PRECOMPILE "Precompile the headers of the dependencies" ${with_clang})
if(HOTFIRE_PRECOMPILE)
  add_custom_target(hotfire_headers)
endif()

# hotfire_precompile(NAME LIBRARY HEADER...) makes the target hotfire_NAME_headers, which holds the
# common headers and those.
function(hotfire_precompile name library)
  if(NOT HOTFIRE_PRECOMPILE)
    return()
  endif()
  set(target hotfire_${name}_headers)
  file(CONFIGURE OUTPUT ${target}.cc CONTENT "")
  add_library(${target} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${target}.cc)
  add_dependencies(hotfire_headers ${target})
  target_compile_features(${target} PRIVATE cxx_std_20)
  # With the headers' times in it, ccache could not reuse it.
  target_compile_options(${target} PRIVATE
    "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
  target_link_libraries(${target} PRIVATE absl::statusor ${library})
  target_precompile_headers(${target} PRIVATE
    <algorithm> <array> <charconv> <chrono> <coroutine> <deque> <functional> <list> <map> <memory>
    <optional> <set> <span> <string> <string_view> <utility> <variant> <vector>
    <absl/cleanup/cleanup.h> <absl/container/btree_map.h> <absl/container/btree_set.h>
    <absl/container/flat_hash_map.h> <absl/container/flat_hash_set.h> <absl/status/statusor.h>
    <fmt/core.h> ${ARGN})
endfunction()

function(hotfire_use_precompiled target name)
  if(HOTFIRE_PRECOMPILE)
    target_precompile_headers(${target} REUSE_FROM hotfire_${name}_headers)
  endif()
endfunction()
