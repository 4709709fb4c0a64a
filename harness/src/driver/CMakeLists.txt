forkwise_part(driver
  SOURCES runners.cpp checkout.cpp compiler_flags.cpp cpu_lock.cpp environment.cpp modules.cpp
          neighbours.cpp order.cpp progress.cpp protocol.cpp revision.cpp session.cpp sides.cpp
          programs/commands.cpp programs/google_benchmarks.cpp programs/placeholders.cpp
          programs/programs.cpp
  USES forkwise_plan)
