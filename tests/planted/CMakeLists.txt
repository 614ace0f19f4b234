file(GLOB patches CONFIGURE_DEPENDS *.patch)
foreach(patch ${patches})
  cmake_path(GET patch STEM bug)
  add_test(NAME PlantedPatchApplies.${bug}
    COMMAND patch -p1 --force --dry-run --fuzz=1 --input ${patch}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()
