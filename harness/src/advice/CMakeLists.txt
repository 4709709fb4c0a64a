forkwise_part(advice
  SOURCES tune.cpp tune_text.cpp
  USES forkwise_driver forkwise_stats)
