# Installs the library, with its CMake package and pkg-config file. The harness installs its own parts.
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/forkwise)
install(TARGETS forkwise forkwise_shared EXPORT forkwise)
install(DIRECTORY runtime/include/ TYPE INCLUDE)
install(EXPORT forkwise NAMESPACE forkwise:: FILE forkwise-targets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(forkwise-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/forkwise-config.cmake ${PROJECT_BINARY_DIR}/forkwise-config-version.cmake
  DESTINATION ${package_folder})

# Paths are relative to the file, so the prefix can be chosen when installing, and moved later.
file(RELATIVE_PATH pkgconfig_to_headers
  ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/forkwise.pc.in forkwise.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/forkwise.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

install(FILES LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY docs/ TYPE DOC FILES_MATCHING PATTERN *.md)
if(FORKWISE_HARNESS)
  install(FILES docs/forkwise.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()
