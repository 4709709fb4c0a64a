forkwise_test(stored SOURCES stored_test.cpp USES forkwise_results)
target_compile_definitions(stored_tests PRIVATE STORED="${CMAKE_CURRENT_SOURCE_DIR}/format-1")
