# The .deb and the tarball that `./dev package` makes. Both hold all that install.cmake installs.

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGE_CONTACT "The Hotfire project")
set(CPACK_PACKAGE_FILE_NAME hotfire-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DESCRIPTION
"Runs nameservers, brokers and clients on a virtual clock, network and disk,
injects faults, and checks what became of every message. It also serves the
simulated cluster to real clients. The C++ libraries are included.")
# Their modes would otherwise follow the packager's umask.
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Only those who link the libraries need these.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
  "libabsl-dev, libdeflate-dev, libfmt-dev, libyaml-cpp-dev, pkg-config")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "clang-19, cmake, libgtest-dev, librapidcheck-dev")

include(CPack)
