forkwise_test(report
  SOURCES files_test.cpp findings_test.cpp format_test.cpp history_test.cpp profile_test.cpp
          stats_test.cpp synthetic_run.cpp
  USES forkwise_report)
# One folder below the prefix, so that it finds share/forkwise as the command does.
set_target_properties(report_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
