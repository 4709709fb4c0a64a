forkwise_test(bench SOURCES bench_test.cpp USES forkwise_procedures)
add_dependencies(bench_tests forkwise-cell)
# One folder below the prefix, so that it finds the runner and share/forkwise as the command does.
set_target_properties(bench_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
