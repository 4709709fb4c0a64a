# Each example checks its own result, and is also a test. Further arguments go to that run.
function(forkwise_example name)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE forkwise::forkwise)
  add_test(NAME example.${name} COMMAND ${name} ${ARGN})
  set_tests_properties(example.${name} PROPERTIES LABELS runtime TIMEOUT 120)
endfunction()

forkwise_example(alarm_service)
forkwise_example(parallel_sort)
forkwise_example(pipeline)
forkwise_example(push_service --terminate-itself)
