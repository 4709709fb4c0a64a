set(program calls.c nesting.c play.c rounds.c trees.c tuning.c)

# The quick test has a copy of the runtime of its own, which stumbles between atomic operations.
get_target_property(runtime_sources forkwise_objects SOURCES)
add_executable(property_test ${program} stumble.c ${runtime_sources})
target_link_libraries(property_test PRIVATE forkwise_check)
target_compile_options(property_test PRIVATE -O1 "SHELL:-include \"${CMAKE_CURRENT_SOURCE_DIR}/stumble.h\"")
target_compile_definitions(property_test PRIVATE
  DEFAULT_TASKS=3e5 LARGEST_CALL_BITS=10 STEPS_PER_YIELD=4096 TASKS_PER_WAITING_TASK=10)
add_test(NAME runtime.property_test COMMAND property_test)
set_tests_properties(runtime.property_test PROPERTIES LABELS runtime TIMEOUT 300)

# The soak runs the library as it ships.
add_executable(soak ${program})
target_link_libraries(soak PRIVATE forkwise_check)
target_compile_definitions(soak PRIVATE
  DEFAULT_TASKS=1e9 LARGEST_CALL_BITS=18 STEPS_PER_YIELD=262144 TASKS_PER_WAITING_TASK=1000)
