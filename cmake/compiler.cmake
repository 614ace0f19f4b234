# Refuses compilers that are known to miscompile coroutines, and chooses the warnings.

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  message(FATAL_ERROR
    "GCC ${CMAKE_CXX_COMPILER_VERSION} destroys temporaries in a co_await expression twice. "
    "Use Clang 19 (-DCMAKE_CXX_COMPILER=clang++-19) or GCC 13 or later.")
endif()

set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

# Designated initialisers leave fields at their defaults on purpose.
set(HOTFIRE_WARNINGS -Wall -Wextra -Wpedantic -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # GCC 14 wrongly reports the value in `(co_await task).value()`.
  list(APPEND HOTFIRE_WARNINGS -Wno-maybe-uninitialized)
endif()
if(HOTFIRE_WERROR)
  list(APPEND HOTFIRE_WARNINGS -Werror)
endif()
