find_package(Boost 1.74 REQUIRED CONFIG)

forkwise_part(stats SOURCES format.cpp stats.cpp USES Boost::headers)
