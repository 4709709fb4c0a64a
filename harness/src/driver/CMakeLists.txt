forkwise_part(driver
  SOURCES cell_runner.cpp cpu_lock.cpp modules.cpp order.cpp progress.cpp protocol.cpp
          revision.cpp session.cpp
  USES forkwise_plan)
