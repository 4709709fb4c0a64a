# The runner, which takes one sample. forkwise_runner is what every runner has in common, peers included.

find_package(Threads REQUIRED)
find_package(benchmark REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET GLOBAL hwloc>=2.4)

forkwise_part(runner
  SOURCES activity.cpp describe.cpp machine.cpp parameters.cpp placement.cpp registry.cpp
          runtime.cpp serve.cpp timing.cpp topology.cpp trial.cpp
  USES forkwise_support forkwise_workload_interface nlohmann_json::nlohmann_json benchmark::benchmark
       PkgConfig::hwloc ${CMAKE_DL_LIBS})
get_property(flags GLOBAL PROPERTY FORKWISE_WORKLOAD_FLAGS)
string(REGEX REPLACE "[\\\"]" "\\\\\\0" flags "${flags}")
set_source_files_properties(describe.cpp PROPERTIES COMPILE_DEFINITIONS
  "FORKWISE_WORKLOAD_COMPILER=\"${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}\";FORKWISE_WORKLOAD_FLAGS=\"${flags}\"")

forkwise_part(pool_runner SOURCES inspect.cpp pool_runtime.cpp span.cpp timeline.cpp USES forkwise_runner)
set_source_files_properties(pool_runtime.cpp PROPERTIES COMPILE_DEFINITIONS
  FORKWISE_VERSION_TEXT="${PROJECT_VERSION}")

# forkwise_runner_executable(NAME [ON_REQUEST] SOURCES file... USES library...)
function(forkwise_runner_executable name)
  cmake_parse_arguments(PARSE_ARGV 1 runner "ON_REQUEST" "" "SOURCES;USES")
  add_executable(${name} ${runner_SOURCES})
  target_link_libraries(${name} PRIVATE forkwise_workload_support ${runner_USES})
  set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL ${runner_ON_REQUEST}
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/forkwise)
  if(NOT runner_ON_REQUEST)
    install(TARGETS ${name} RUNTIME DESTINATION libexec/forkwise)
  endif()
endfunction()

# A user's workload is loaded into these and calls the runtime in them, so they hold all of it and
# export its symbols.
set(builds forkwise_workloads forkwise_workloads_calls forkwise_workloads_traced)
forkwise_runner_executable(forkwise-cell SOURCES main.cpp
  USES ${builds} forkwise_pool_runner forkwise_objects Threads::Threads)
forkwise_runner_executable(forkwise-cell-shared ON_REQUEST SOURCES main.cpp
  USES ${builds} forkwise_pool_runner forkwise::shared)
set_target_properties(forkwise-cell forkwise-cell-shared PROPERTIES ENABLE_EXPORTS ON)
