# Users' workloads, each in the three builds that the command makes of one.
foreach(source faulty.c habits.c ${PROJECT_SOURCE_DIR}/workloads/templates/workload.c)
  cmake_path(GET source STEM stem)
  foreach(build parallel calls traced)
    set(module test_${stem}_${build})
    add_library(${module} MODULE ${source})
    target_link_libraries(${module} PRIVATE forkwise_workload_flags)
    if(NOT build STREQUAL "parallel")
      target_compile_options(${module} PRIVATE "SHELL:-include forkwise/stand_in/${build}.h")
    endif()
    list(APPEND modules ${module})
  endforeach()
endforeach()

# The C++ template is free of warnings too, but for the fields that it leaves out.
add_library(test_cpp_template OBJECT ${PROJECT_SOURCE_DIR}/workloads/templates/workload.cpp)
target_link_libraries(test_cpp_template PRIVATE forkwise_workload_flags)
target_compile_options(test_cpp_template PRIVATE -Wno-missing-field-initializers)

add_library(test_shapes OBJECT shapes.c)
target_link_libraries(test_shapes PRIVATE forkwise_workload_flags)
target_compile_options(test_shapes PRIVATE "SHELL:-include forkwise/stand_in/traced.h")

forkwise_test(runner
  SOURCES activity_test.cpp kernels_test.cpp placement_test.cpp profile_test.cpp protocol_test.cpp
  USES test_shapes forkwise_workload_support forkwise_pool_runner forkwise_support forkwise_objects)
target_include_directories(runner_tests PRIVATE ${PROJECT_SOURCE_DIR}/workloads)
target_compile_definitions(runner_tests PRIVATE
  MODULE_FOLDER="${CMAKE_CURRENT_BINARY_DIR}" RUNNER="$<TARGET_FILE:forkwise-cell>")
add_dependencies(runner_tests forkwise-cell ${modules})

foreach(peer tbb libgomp libomp pthreadpool gthreadpool java)
  if(TARGET forkwise-cell-${peer})
    add_dependencies(runner_tests forkwise-cell-${peer})
    string(APPEND peers ",\"-${peer}\"")
  endif()
endforeach()
target_compile_definitions(runner_tests PRIVATE "RUNNER_SUFFIXES=\"\"${peers}")
