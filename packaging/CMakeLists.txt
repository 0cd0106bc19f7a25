include(GNUInstallDirs)

install(TARGETS diecast)
install(FILES diecast.service DESTINATION lib/systemd/system)
install(FILES diecast.sysusers DESTINATION lib/sysusers.d RENAME diecast.conf)
install(DIRECTORY ../docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES ../README.md ../CHANGELOG.md copyright DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES diecast.toml ../docker/haproxy.cfg DESTINATION ${CMAKE_INSTALL_DOCDIR}/examples)
foreach(package preact @preact/signals lucide-preact @fontsource-variable/inter)
  cmake_path(GET package FILENAME name)
  install(FILES ../web-client/node_modules/${package}/LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR}/notices RENAME ${name})
endforeach()

# The program describes itself at install time, so that building the one target `diecast` is enough.
function(install_generated kind folder name)
  set(file ${CMAKE_CURRENT_BINARY_DIR}/${name})
  install(CODE "execute_process(COMMAND \"$<TARGET_FILE:diecast>\" generate ${kind} ${ARGN} OUTPUT_FILE \"${file}\"
                                COMMAND_ERROR_IS_FATAL ANY)")
  install(FILES ${file} DESTINATION ${folder})
endfunction()
install_generated(man ${CMAKE_INSTALL_MANDIR}/man1 diecast.1.gz "COMMAND gzip -9n")
install_generated(bash ${CMAKE_INSTALL_DATADIR}/bash-completion/completions diecast)
install_generated(fish ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d diecast.fish)
install_generated(zsh ${CMAKE_INSTALL_DATADIR}/zsh/site-functions _diecast)
install_generated(config ${CMAKE_INSTALL_DOCDIR}/examples every-setting.toml)

# For the .deb alone: `cmake --install` must not overwrite a configuration, nor leave its prefix.
install(FILES diecast.toml DESTINATION /etc/diecast COMPONENT debian EXCLUDE_FROM_ALL)
set(CPACK_PACKAGE_CONTACT "diecast <diecast@localhost>" CACHE STRING "The maintainer of the .deb")
configure_file(debian/finish.cmake.in finish.cmake @ONLY)
install(SCRIPT ${CMAKE_CURRENT_BINARY_DIR}/finish.cmake COMPONENT debian EXCLUDE_FROM_ALL)
set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} diecast ALL / ${PROJECT_BINARY_DIR} diecast debian /)
set(CPACK_MONOLITHIC_INSTALL ON)

set(CPACK_GENERATOR DEB)
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_SOURCE_DIR}/debian/version.cmake)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "chip layout viewer for the browser")
set(CPACK_PACKAGE_DESCRIPTION "A server that keeps GDSII and OASIS layouts on its GPU, or on the CPU, draws
each viewer's camera and streams the pictures to a browser, where people
inspect, measure, compare and review them.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION electronics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# dpkg-shlibdeps cannot see the libraries that are loaded at run time.
string(REGEX MATCH "^[0-9]+" avcodec_major "${ffmpeg_libavcodec_VERSION}")
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libavcodec${avcodec_major}, libvulkan1, systemd-standalone-sysusers | systemd-sysusers")
# Mesa drives AMD and Intel GPUs. NVIDIA's Vulkan driver needs libegl1 and libxext6.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "mesa-vulkan-drivers | vulkan-icd, mesa-va-drivers | va-driver, libegl1, libxext6")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "haproxy, postgresql")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA conffiles postinst prerm postrm)
list(TRANSFORM CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/debian/)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
include(CPack)
