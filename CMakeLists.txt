cmake_minimum_required(VERSION 4.4)
project(forkwise VERSION 0.1.0 LANGUAGES NONE
        DESCRIPTION "Task runtime with interchangeable schedulers")

if(NOT LINUX)
  message(FATAL_ERROR "forkwise needs Linux, and this is ${CMAKE_SYSTEM_NAME}")
endif()
include(cmake/Compilers.cmake)
forkwise_enable_language(C)

option(FORKWISE_HARNESS "Build the forkwise command and its workloads" ${PROJECT_IS_TOP_LEVEL})
option(FORKWISE_TESTS "Build the tests and examples" ${PROJECT_IS_TOP_LEVEL})
option(FORKWISE_INSTALL "Install the library" ${PROJECT_IS_TOP_LEVEL})
option(FORKWISE_WERROR "Treat compiler warnings as errors" OFF)
set(FORKWISE_SANITIZE "" CACHE STRING "Value for -fsanitize=, such as thread or address,undefined")

include(GNUInstallDirs)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME main)
include(cmake/BuildSettings.cmake)

if(FORKWISE_TESTS)
  enable_testing()
endif()

# The musl and Arm builds, which test the runtime alone, have no C++ library.
if(FORKWISE_HARNESS OR (FORKWISE_TESTS AND NOT FORKWISE_MUSL AND NOT CMAKE_CROSSCOMPILING))
  forkwise_enable_language(CXX)
endif()

add_subdirectory(runtime)

if(FORKWISE_HARNESS)
  include(cmake/CompilerLibraries.cmake)
  add_subdirectory(workloads)
  add_subdirectory(harness)
endif()

if(FORKWISE_TESTS)
  add_subdirectory(tests)
endif()

if(FORKWISE_INSTALL)
  include(cmake/Install.cmake)
endif()

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Product.cmake)
  include(cmake/Debian.cmake)
endif()
