# Tests of the project as its users meet it. They run the machine's own compilers and tools.
if(CMAKE_CROSSCOMPILING OR FORKWISE_SANITIZE)
  return()
endif()

function(forkwise_script_test name)
  add_test(NAME project.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${name}.sh ${ARGN})
  set_tests_properties(project.${name} PROPERTIES LABELS tools TIMEOUT 300)
endfunction()

forkwise_script_test(setup)
forkwise_script_test(symbols $<TARGET_FILE:forkwise> $<TARGET_FILE:forkwise_shared>)
forkwise_script_test(macros $<TARGET_FILE:forkwise>)
if(FORKWISE_HARNESS)
  forkwise_script_test(samples $<TARGET_FILE:forkwise> $<TARGET_FILE:forkwise_command>)
  forkwise_script_test(manual $<TARGET_FILE:forkwise_command>)
endif()
