# Two Debian packages, so that the library and the command do not depend on Java or other runtimes.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The forkwise project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)

set(CPACK_DEBIAN_MAIN_PACKAGE_NAME forkwise)
set(CPACK_DEBIAN_MAIN_DESCRIPTION "The C library, its headers, and the command that measures it.")
if(FORKWISE_HARNESS)
  set(CPACK_DEBIAN_MAIN_PACKAGE_DEPENDS "gnuplot-nox | gnuplot")
  set(CPACK_DEBIAN_MAIN_PACKAGE_RECOMMENDS "gcc | c-compiler, libc6-dev")
  set(CPACK_DEBIAN_MAIN_PACKAGE_SUGGESTS forkwise-peers)
endif()

set(CPACK_DEBIAN_PEERS_PACKAGE_NAME forkwise-peers)
set(CPACK_DEBIAN_PEERS_DESCRIPTION "Lets the forkwise command measure other runtimes beside its own.")
set(CPACK_DEBIAN_PEERS_PACKAGE_DEPENDS "forkwise (= ${PROJECT_VERSION})")

include(CPack)
