find_package(CLI11 REQUIRED)

add_executable(forkwise_command
  main.cpp compare_command.cpp describing_commands.cpp measuring_commands.cpp
  new_command.cpp report_command.cpp)
target_link_libraries(forkwise_command PRIVATE forkwise_procedures CLI11::CLI11)
set_target_properties(forkwise_command PROPERTIES
  OUTPUT_NAME forkwise RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

install(TARGETS forkwise_command RUNTIME DESTINATION bin)
