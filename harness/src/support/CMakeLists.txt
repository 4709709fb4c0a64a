forkwise_part(support SOURCES files.cpp keeper.cpp load.cpp process.cpp text.cpp USES PkgConfig::nettle)
