# Other runtimes, each in an executable of its own. One that is not installed is left out.
# They link libforkwise only for its clock, its count of CPUs and its error texts.

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME peers)

find_package(PkgConfig REQUIRED)

forkwise_part(peer SOURCES common/peer.cpp USES forkwise_runner forkwise::forkwise)
target_include_directories(forkwise_peer PUBLIC .)
target_link_options(forkwise_peer INTERFACE LINKER:--dynamic-list=${CMAKE_CURRENT_SOURCE_DIR}/common/exports.list)
forkwise_workloads(forkwise_workloads_executing STAND_IN forkwise/stand_in/executing.h GROUPS executing)

# These hold timed code, which is compiled as the workloads are.
get_property(flags GLOBAL PROPERTY FORKWISE_WORKLOAD_FLAGS)
set_source_files_properties(tbb/tasks.cpp gthreadpool/main.cpp pthreadpool/main.cpp
  PROPERTIES COMPILE_FLAGS "${flags}")

find_package(TBB 2021.1 QUIET CONFIG)
if(TBB_FOUND)
  forkwise_workloads(forkwise_workloads_tbb STAND_IN forkwise/stand_in/tbb.h GROUPS fork_join reductions loops)
  forkwise_runner_executable(forkwise-cell-tbb SOURCES tbb/main.cpp tbb/tasks.cpp
    USES forkwise_peer forkwise_workloads_tbb forkwise_workloads_executing TBB::tbb)
  target_include_directories(forkwise-cell-tbb PRIVATE ${PROJECT_SOURCE_DIR}/workloads)
endif()

pkg_check_modules(glib QUIET IMPORTED_TARGET glib-2.0)
if(glib_FOUND)
  forkwise_runner_executable(forkwise-cell-gthreadpool SOURCES gthreadpool/main.cpp
    USES forkwise_peer forkwise_workloads_executing PkgConfig::glib)
endif()

find_library(FORKWISE_PTHREADPOOL pthreadpool)
if(FORKWISE_PTHREADPOOL)
  forkwise_workloads(forkwise_workloads_pthreadpool STAND_IN forkwise/stand_in/pthreadpool.h GROUPS loops)
  forkwise_runner_executable(forkwise-cell-pthreadpool SOURCES pthreadpool/main.cpp
    USES forkwise_peer forkwise_workloads_pthreadpool ${FORKWISE_PTHREADPOOL})
endif()

add_subdirectory(openmp)
add_subdirectory(java)

foreach(peer tbb gthreadpool pthreadpool libgomp libomp java)
  if(NOT TARGET forkwise-cell-${peer})
    message(STATUS "The peer ${peer} is not installed, so it is left out")
  endif()
endforeach()
