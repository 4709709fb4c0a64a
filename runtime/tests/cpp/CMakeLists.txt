# Tests of <forkwise.hpp>, as one program: most of their time goes to compiling.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(cpp_test ${sources})
target_link_libraries(cpp_test PRIVATE forkwise_check)
target_compile_options(cpp_test PRIVATE -O1)
add_test(NAME runtime.cpp_test COMMAND cpp_test)
set_tests_properties(runtime.cpp_test PROPERTIES LABELS runtime TIMEOUT 300)
