# The forkwise command. The build tree has the shape of an install (bin/, libexec/forkwise/,
# share/forkwise/), so the command finds its parts the same way in both.

find_package(nlohmann_json REQUIRED)

# Nothing in the command is timed, so it is built for a quick compile.
add_library(forkwise_untimed INTERFACE)
target_include_directories(forkwise_untimed INTERFACE src)
target_compile_options(forkwise_untimed INTERFACE -O1)

# forkwise_part(NAME SOURCES file... USES library...) makes the library forkwise_NAME.
function(forkwise_part name)
  cmake_parse_arguments(PARSE_ARGV 1 part "" "" "SOURCES;USES")
  add_library(forkwise_${name} STATIC ${part_SOURCES})
  target_link_libraries(forkwise_${name} PUBLIC forkwise_untimed ${part_USES})
endfunction()

# forkwise_test(NAME SOURCES file... USES library...) makes NAME_tests, which ctest runs as one test.
function(forkwise_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;USES")
  add_executable(${name}_tests ${test_SOURCES})
  target_link_libraries(${name}_tests PRIVATE ${test_USES} GTest::gmock GTest::gtest_main)
  target_compile_options(${name}_tests PRIVATE -O0)
  add_test(NAME harness.${name} COMMAND ${name}_tests)
  set_tests_properties(harness.${name} PROPERTIES TIMEOUT 900)
endfunction()

# forkwise_data(FOLDER PATTERN) puts files in share/forkwise/FOLDER, in the build tree and an install.
function(forkwise_data folder pattern)
  file(GLOB files CONFIGURE_DEPENDS ${pattern})
  foreach(file IN LISTS files)
    cmake_path(GET file FILENAME name)
    configure_file(${file} ${PROJECT_BINARY_DIR}/share/forkwise/${folder}/${name} COPYONLY)
  endforeach()
  install(FILES ${files} DESTINATION share/forkwise/${folder})
endfunction()

forkwise_data(experiments experiments/*.toml)

if(FORKWISE_TESTS)
  find_package(GTest REQUIRED)
endif()

# The runners. Sanitizers would report on the peers' libraries, so those are left out.
add_subdirectory(src/runner)
if(NOT FORKWISE_SANITIZE)
  add_subdirectory(peers)
endif()

# Each part uses only those above it.
add_subdirectory(src/support)
add_subdirectory(src/results)
add_subdirectory(src/plan)
add_subdirectory(src/driver)
add_subdirectory(src/stats)
add_subdirectory(src/analysis)
add_subdirectory(src/report)
add_subdirectory(src/procedures)
add_subdirectory(src/cli)

if(FORKWISE_TESTS)
  add_subdirectory(tests/runner)
  add_subdirectory(tests/driver)
  add_subdirectory(tests/stored)
  add_subdirectory(tests/report)
  add_subdirectory(tests/bench)
  add_subdirectory(tests/command)
endif()
