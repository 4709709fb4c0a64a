add_executable(fake_runner fake_runner.cpp)
target_link_libraries(fake_runner PRIVATE nlohmann_json::nlohmann_json)
target_compile_options(fake_runner PRIVATE -O0)

find_package(benchmark REQUIRED)
add_executable(outside_benchmarks outside_benchmarks.cpp)
target_link_libraries(outside_benchmarks PRIVATE benchmark::benchmark)

forkwise_test(command
  SOURCES action_test.cpp run_test.cpp own_code_test.cpp programs_test.cpp sides_test.cpp report_test.cpp
  USES forkwise_results)
target_compile_definitions(command_tests PRIVATE
  OUTSIDE_BENCHMARKS="$<TARGET_FILE:outside_benchmarks>" SOURCE_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}"
  BUILD_FOLDER="${PROJECT_BINARY_DIR}" FAKE_RUNNER="$<TARGET_FILE:fake_runner>"
  ACTION_SCRIPT="${PROJECT_SOURCE_DIR}/ci/action" STORED="${CMAKE_CURRENT_SOURCE_DIR}/../stored/format-1")
add_dependencies(command_tests forkwise_command forkwise-cell fake_runner outside_benchmarks)
