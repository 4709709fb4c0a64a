# Builds against Debian's musl. Its musl-gcc command would run the distribution's own gcc.
set(CMAKE_C_COMPILER gcc)
set(CMAKE_C_FLAGS_INIT "-specs=/usr/lib/${CMAKE_HOST_SYSTEM_PROCESSOR}-linux-musl/musl-gcc.specs -fno-link-libatomic")
set(FORKWISE_MUSL ON)
