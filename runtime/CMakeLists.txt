find_package(Threads REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)

# How the library's sources, and tests of its internals, are compiled.
add_library(forkwise_internals INTERFACE)
target_include_directories(forkwise_internals INTERFACE include src)
target_compile_definitions(forkwise_internals INTERFACE _GNU_SOURCE)
# gcc warns that ThreadSanitizer ignores fences; ours order accesses and never carry data.
target_compile_options(forkwise_internals INTERFACE $<$<C_COMPILER_ID:GNU>:-Wno-tsan>)

add_library(forkwise_objects OBJECT ${sources})
target_link_libraries(forkwise_objects PRIVATE forkwise_internals)
set_target_properties(forkwise_objects PROPERTIES
  POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
target_compile_options(forkwise_objects PRIVATE -fno-semantic-interposition)
if(FORKWISE_SANITIZE OR CMAKE_CROSSCOMPILING_EMULATOR)
  # No task is tiny there, and the adaptive scheduler's plain copies would go untested.
  target_compile_definitions(forkwise_objects PRIVATE FW_TINY_RUN=2000)
endif()

add_library(forkwise STATIC $<TARGET_OBJECTS:forkwise_objects>)
add_library(forkwise_shared SHARED $<TARGET_OBJECTS:forkwise_objects>)
set_target_properties(forkwise_shared PROPERTIES
  OUTPUT_NAME forkwise EXPORT_NAME shared VERSION ${PROJECT_VERSION} SOVERSION 0)
foreach(library forkwise forkwise_shared)
  target_include_directories(${library} PUBLIC
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(${library} PUBLIC Threads::Threads)
endforeach()
add_library(forkwise::forkwise ALIAS forkwise)
add_library(forkwise::shared ALIAS forkwise_shared)

if(FORKWISE_TESTS)
  add_subdirectory(tests)
  add_subdirectory(examples)
endif()
