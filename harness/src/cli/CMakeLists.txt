find_package(CLI11 REQUIRED)

set(version_file ${CMAKE_CURRENT_BINARY_DIR}/version.cpp)
add_custom_target(forkwise_version
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DVERSION=${PROJECT_VERSION}
          -DOUTPUT=${version_file} -P ${CMAKE_CURRENT_SOURCE_DIR}/version.cmake
  BYPRODUCTS ${version_file} VERBATIM)

add_executable(forkwise_command
  main.cpp
  measuring.cpp
  planning.cpp
  compare_command.cpp
  list_command.cpp
  machine_command.cpp
  new_command.cpp
  profile_command.cpp
  report_command.cpp
  run_command.cpp
  tune_command.cpp
  ${version_file})
add_dependencies(forkwise_command forkwise_version)
target_link_libraries(forkwise_command PRIVATE forkwise_advice forkwise_report CLI11::CLI11)
set_target_properties(forkwise_command PROPERTIES
  OUTPUT_NAME forkwise RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

install(TARGETS forkwise_command RUNTIME DESTINATION bin)
