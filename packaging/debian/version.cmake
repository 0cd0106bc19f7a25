# Runs each time that CPack does. Only a higher version is sure to count as an upgrade, so it holds the time of packing.
string(TIMESTAMP packed "%Y%m%d%H%M%S" UTC)
set(CPACK_DEBIAN_PACKAGE_VERSION ${CPACK_PACKAGE_VERSION}+${packed})
set(ENV{DEB_VERSION} ${CPACK_DEBIAN_PACKAGE_VERSION})  # For finish.cmake.

# So that build/diecast_*.deb is always one file.
file(GLOB earlier ${CPACK_PACKAGE_DIRECTORY}/diecast_*.deb)
foreach(package IN LISTS earlier)
  file(REMOVE ${package})
endforeach()
