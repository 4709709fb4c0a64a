forkwise_part(support SOURCES files.cpp process.cpp text.cpp USES PkgConfig::nettle)
