forkwise_part(support SOURCES cpus.cpp files.cpp keeper.cpp process.cpp text.cpp USES PkgConfig::nettle)
