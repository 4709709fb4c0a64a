find_package(Boost 1.74 REQUIRED CONFIG)

forkwise_part(stats SOURCES cells.cpp format.cpp stats.cpp USES forkwise_results Boost::headers)
