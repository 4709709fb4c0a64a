forkwise_test(driver
  SOURCES advice_test.cpp plan_test.cpp results_test.cpp session_test.cpp support_test.cpp
  USES forkwise_procedures)
