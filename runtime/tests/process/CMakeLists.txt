# Tests of the process around a pool: its CPU time, threads, signals, limits and faults.

# process_test(NAME [WRAP function...]) builds NAME_test.c, in which each __wrap_function stands in
# for the function of that name.
function(process_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" WRAP)
  list(TRANSFORM test_WRAP PREPEND "LINKER:--wrap=")
  add_executable(${name}_test ${name}_test.c)
  target_link_libraries(${name}_test PRIVATE forkwise_check ${CMAKE_DL_LIBS})
  target_link_options(${name}_test PRIVATE ${test_WRAP})
  add_test(NAME runtime.${name}_test COMMAND ${name}_test)
  set_tests_properties(runtime.${name}_test PROPERTIES LABELS runtime TIMEOUT 300)
endfunction()

process_test(clock_fault WRAP clock_gettime fw_futex_wait)
process_test(cpu_count)
process_test(delay_queue WRAP fw_futex_wait)
process_test(error_line WRAP clock_gettime)
process_test(growing_structs)
process_test(held_up WRAP fw_futex_wait)
process_test(idle)
process_test(inheritance)
process_test(memory WRAP malloc calloc realloc aligned_alloc free)
process_test(pinning WRAP sched_setaffinity)
process_test(resource_fault
  WRAP malloc calloc realloc aligned_alloc free mmap munmap pthread_create pthread_join)
process_test(sandbox)
process_test(spare_fault WRAP pthread_create)
process_test(threads)
process_test(wrap)

target_compile_definitions(threads_test PRIVATE SHARED_LIBRARY="$<TARGET_FILE:forkwise_shared>")
add_dependencies(threads_test forkwise_shared)

# The sanitizers and qemu need far more address space themselves.
if(NOT FORKWISE_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
  process_test(address_space)
endif()

# The sanitizers report on OpenMP's own library, and musl has none.
if(NOT FORKWISE_SANITIZE AND NOT CMAKE_CROSSCOMPILING AND NOT FORKWISE_MUSL)
  find_package(OpenMP QUIET COMPONENTS C)
  if(OpenMP_C_FOUND)
    process_test(openmp)
    target_link_libraries(openmp_test PRIVATE OpenMP::OpenMP_C)
  endif()
endif()

if(FORKWISE_SANITIZE MATCHES thread)
  process_test(own_race)
endif()
