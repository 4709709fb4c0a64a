# The runner starts a JVM inside itself, so Java is placed, timed and verified by the same code as the rest.

find_package(Java 17 QUIET COMPONENTS Development)
if(NOT Java_FOUND)
  return()
endif()
file(REAL_PATH ${Java_JAVAC_EXECUTABLE} javac)
cmake_path(GET javac PARENT_PATH bin)
cmake_path(GET bin PARENT_PATH jdk)
find_library(FORKWISE_JVM jvm HINTS ${jdk}/lib/server)
if(NOT FORKWISE_JVM)
  return()
endif()

include(UseJava)
file(GLOB sources CONFIGURE_DEPENDS forkwise/*.java)
add_jar(forkwise_java_jar SOURCES ${sources} OUTPUT_NAME forkwise-cell-java
  OUTPUT_DIR ${PROJECT_BINARY_DIR}/libexec/forkwise)
install_jar(forkwise_java_jar DESTINATION libexec/forkwise)

# The C workloads supply the descriptions and the expected answers.
forkwise_runner_executable(forkwise-cell-java SOURCES main.cpp jvm.cpp
  USES forkwise_peer forkwise_workloads ${FORKWISE_JVM})
target_include_directories(forkwise-cell-java SYSTEM PRIVATE ${jdk}/include ${jdk}/include/linux)
target_compile_definitions(forkwise-cell-java PRIVATE PEER_VERSION="Java ${Java_VERSION_STRING}")
set_target_properties(forkwise-cell-java PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
add_dependencies(forkwise-cell-java forkwise_java_jar)
