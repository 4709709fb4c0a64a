# Stops with one message unless the compiler of `language` is one that builds forkwise.
function(forkwise_require_compiler language variable)
  set(id ${CMAKE_${language}_COMPILER_ID})
  set(version ${CMAKE_${language}_COMPILER_VERSION})
  if(NOT (id STREQUAL "GNU" AND version VERSION_GREATER_EQUAL 16) AND
     NOT (id STREQUAL "Clang" AND version VERSION_GREATER_EQUAL 22))
    message(FATAL_ERROR
      "forkwise needs GCC 16 or Clang 22, or later, and ${CMAKE_${language}_COMPILER} is ${id} ${version}. "
      "Remove ${CMAKE_BINARY_DIR} and name a newer compiler in ${variable}; see docs/installing.md.")
  endif()
endfunction()
