# The built-in workloads. Each is compiled once for the runtime, and again for every stand-in that
# gives the task macros another meaning: always by this one function, so with the same flags.

find_package(PkgConfig REQUIRED)
pkg_check_modules(nettle REQUIRED IMPORTED_TARGET GLOBAL nettle)

add_library(forkwise_workload_interface INTERFACE)
target_include_directories(forkwise_workload_interface INTERFACE
  include $<TARGET_PROPERTY:forkwise,INTERFACE_INCLUDE_DIRECTORIES>)

# Groups of workloads, by what a runtime needs in order to run them.
set(fork_join sum fib tree quicksort mergesort nqueens skynet matmul uts tak integrate
  late_wide comb sleepers)
set(reductions reduce)
set(loops stencil matvec skewed nested)
set(executing flat events latency round_trip)
set(toolkit sum_futures timers handoff continuations)
foreach(group fork_join reductions loops executing toolkit)
  list(TRANSFORM ${group} REPLACE ".+" "${CMAKE_CURRENT_SOURCE_DIR}/\\0.c")
  set_property(GLOBAL PROPERTY FORKWISE_WORKLOADS_${group} ${${group}})
endforeach()

# Functions start on a cache line, so that a kernel's speed does not depend on which
# executable it was linked into.
add_library(forkwise_workload_flags INTERFACE)
set(alignment -falign-functions=64)
target_compile_options(forkwise_workload_flags INTERFACE ${alignment})
target_compile_definitions(forkwise_workload_flags INTERFACE _GNU_SOURCE)
target_link_libraries(forkwise_workload_flags INTERFACE forkwise_workload_interface)
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
string(JOIN " " flags ${CMAKE_C_FLAGS} ${CMAKE_C_FLAGS_${build_type}} ${alignment})
set_property(GLOBAL PROPERTY FORKWISE_WORKLOAD_FLAGS "${flags}")

add_library(forkwise_workload_support OBJECT
  support/durations.c support/sorting.c support/submitting.c support/summing.c support/tally.c
  support/totals.c)
set_source_files_properties(support/summing.c PROPERTIES COMPILE_OPTIONS -falign-loops=64)
target_link_libraries(forkwise_workload_support PRIVATE forkwise_workload_flags)

# forkwise_workloads(NAME [STAND_IN header] GROUPS group...) makes an object library.
function(forkwise_workloads name)
  cmake_parse_arguments(PARSE_ARGV 1 build "" "STAND_IN" "GROUPS")
  add_library(${name} OBJECT)
  foreach(group ${build_GROUPS})
    get_property(sources GLOBAL PROPERTY FORKWISE_WORKLOADS_${group})
    target_sources(${name} PRIVATE ${sources})
  endforeach()
  target_link_libraries(${name} PRIVATE forkwise_workload_flags PUBLIC PkgConfig::nettle m)
  if(build_STAND_IN)
    target_compile_options(${name} PRIVATE "SHELL:-include \"${build_STAND_IN}\"")
  endif()
endfunction()

forkwise_workloads(forkwise_workloads GROUPS fork_join reductions loops executing toolkit)
forkwise_workloads(forkwise_workloads_calls STAND_IN forkwise/stand_in/calls.h GROUPS fork_join reductions loops)
forkwise_workloads(forkwise_workloads_traced STAND_IN forkwise/stand_in/traced.h GROUPS fork_join reductions loops)

# The build tree has the shape of an install, so that users' workloads compile against either.
foreach(root ${CMAKE_CURRENT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/runtime/include)
  file(GLOB_RECURSE headers RELATIVE ${root} CONFIGURE_DEPENDS ${root}/*.h ${root}/*.hpp)
  foreach(header ${headers})
    cmake_path(GET header PARENT_PATH folder)
    file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include/${folder})
    file(CREATE_LINK ${root}/${header} ${PROJECT_BINARY_DIR}/include/${header} SYMBOLIC)
  endforeach()
endforeach()
set(templates templates/workload.c templates/workload.cpp)
foreach(template ${templates})
  configure_file(${template} ${PROJECT_BINARY_DIR}/share/forkwise/${template} COPYONLY)
endforeach()

install(DIRECTORY include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES ${templates} DESTINATION share/forkwise/templates)
