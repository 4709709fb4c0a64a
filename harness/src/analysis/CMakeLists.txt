forkwise_part(analysis
  SOURCES verdict.cpp
  USES forkwise_plan forkwise_stats)
