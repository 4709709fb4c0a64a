cmake_minimum_required(VERSION 3.21)
project(forkwise VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Task runtime with interchangeable schedulers")

if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR NOT CMAKE_C_COMPILER_ID MATCHES "^(GNU|Clang)$")
  message(FATAL_ERROR "forkwise needs Linux and gcc or clang; "
                      "found ${CMAKE_SYSTEM_NAME} and ${CMAKE_C_COMPILER_ID}")
endif()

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

add_subdirectory(runtime)

if(FORKWISE_HARNESS)
  enable_language(CXX)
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
