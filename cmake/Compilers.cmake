# Enables a language, and stops with one message unless its compiler is one that builds forkwise.
macro(forkwise_enable_language language)
  enable_language(${language})
  block()
    set(id ${CMAKE_${language}_COMPILER_ID})
    set(version ${CMAKE_${language}_COMPILER_VERSION})
    if(NOT (id STREQUAL "GNU" AND version VERSION_GREATER_EQUAL 16) AND
       NOT (id STREQUAL "Clang" AND version VERSION_GREATER_EQUAL 22))
      message(FATAL_ERROR
        "forkwise needs GCC 16 or Clang 22, or later, but ${CMAKE_${language}_COMPILER} is ${id} ${version}. "
        "Remove ${CMAKE_BINARY_DIR}, and name newer compilers in CC and CXX; see docs/installing.md.")
    endif()
  endblock()
endmacro()
