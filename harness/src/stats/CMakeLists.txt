find_package(Boost 1.74 REQUIRED CONFIG)

add_library(forkwise_stats STATIC stats.cpp)
target_include_directories(forkwise_stats PUBLIC ..)
target_link_libraries(forkwise_stats PRIVATE Boost::headers)
