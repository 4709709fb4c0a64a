# Each NAME_test.c in this folder is one program, built on check.h.
add_library(forkwise_check STATIC check.c)
target_include_directories(forkwise_check PUBLIC .)
target_link_libraries(forkwise_check PUBLIC forkwise forkwise_internals)
if(FORKWISE_SANITIZE OR CMAKE_CROSSCOMPILING)
  target_compile_definitions(forkwise_check PUBLIC SLOWDOWN=10)
endif()

file(GLOB tests CONFIGURE_DEPENDS *_test.c)
foreach(source ${tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE forkwise_check m)
  add_test(NAME runtime.${name} COMMAND ${name})
  set_tests_properties(runtime.${name} PROPERTIES LABELS runtime TIMEOUT 300)
endforeach()

add_subdirectory(process)
add_subdirectory(property)
