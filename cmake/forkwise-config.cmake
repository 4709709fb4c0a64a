# Provides forkwise::forkwise, the static library, and forkwise::shared.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include("${CMAKE_CURRENT_LIST_DIR}/forkwise-targets.cmake")
