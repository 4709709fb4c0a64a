# libomp has libgomp's entry points too, so one compiler, and one build of the kernels, serves both.

function(openmp_peer name version library)
  if(NOT TARGET forkwise_workloads_openmp)
    forkwise_workloads(forkwise_workloads_openmp STAND_IN forkwise/stand_in/openmp.h
      GROUPS fork_join reductions loops)
    target_compile_options(forkwise_workloads_openmp PUBLIC -fopenmp)
  endif()
  forkwise_runner_executable(forkwise-cell-${name} SOURCES main.cpp
    USES forkwise_peer forkwise_workloads_openmp ${library})
  target_compile_definitions(forkwise-cell-${name} PRIVATE
    PEER_NAME="${name}" PEER_VERSION="${version}")
  set_target_properties(forkwise-cell-${name} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
endfunction()

if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
  openmp_peer(libgomp "libgomp of gcc ${CMAKE_C_COMPILER_VERSION}" gomp)
endif()

file(GLOB llvm_folders /usr/lib/llvm-*/lib)
list(SORT llvm_folders COMPARE NATURAL ORDER DESCENDING)
find_library(FORKWISE_LIBOMP omp HINTS ${llvm_folders})
if(FORKWISE_LIBOMP)
  string(REGEX MATCH "llvm-[0-9]+" release ${FORKWISE_LIBOMP})
  string(JOIN " of " version libomp ${release})
  openmp_peer(libomp "${version}" ${FORKWISE_LIBOMP})
endif()
