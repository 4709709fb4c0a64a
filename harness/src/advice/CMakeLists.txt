forkwise_part(advice
  SOURCES compare.cpp compare_text.cpp tune.cpp tune_text.cpp
  USES forkwise_driver forkwise_stats)
