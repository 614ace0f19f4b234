# How each folder becomes a target.

# Headers read <hotfire/sim/...> in this tree as they do once installed.
set(HOTFIRE_INCLUDE_DIR ${PROJECT_BINARY_DIR}/include)
file(MAKE_DIRECTORY ${HOTFIRE_INCLUDE_DIR}/hotfire)
foreach(folder sim broker model reports scenarios tests)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${HOTFIRE_INCLUDE_DIR}/hotfire/${folder} SYMBOLIC)
endforeach()

# hotfire_library(NAME FOLDER...) makes hotfire::NAME from the sources in those folders.
function(hotfire_library name)
  list(TRANSFORM ARGN APPEND /*.cc OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  add_library(hotfire_${name} STATIC ${sources})
  add_library(hotfire::${name} ALIAS hotfire_${name})
  set_target_properties(hotfire_${name} PROPERTIES EXPORT_NAME ${name})
  target_compile_features(hotfire_${name} PUBLIC cxx_std_20)
  target_compile_options(hotfire_${name} PRIVATE ${HOTFIRE_WARNINGS})
  target_include_directories(hotfire_${name} PUBLIC $<BUILD_INTERFACE:${HOTFIRE_INCLUDE_DIR}>)
  hotfire_use_precompiled(hotfire_${name} common)
endfunction()

# Adds each folder below this one that has a CMakeLists.txt.
function(hotfire_add_folders)
  file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(list ${lists})
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()
