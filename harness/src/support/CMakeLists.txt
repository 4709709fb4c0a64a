forkwise_part(support SOURCES files.cpp keeper.cpp process.cpp text.cpp timing.cpp USES PkgConfig::nettle)
