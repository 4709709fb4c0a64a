forkwise_part(analysis
  SOURCES analysis.cpp choice.cpp executor.cpp findings.cpp history.cpp published.cpp select.cpp
          standings.cpp tuning.cpp verdict.cpp
  USES forkwise_plan forkwise_stats)
