# Runs at every build, and rewrites OUTPUT only if the version or the commit has changed.
if(EXISTS "${SOURCE}/.git")
  execute_process(COMMAND git describe --always --dirty --abbrev=12 --exclude=*
                  WORKING_DIRECTORY "${SOURCE}" OUTPUT_VARIABLE COMMIT
                  OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
file(CONFIGURE OUTPUT "${OUTPUT}" CONTENT [[
#include "procedures/version.hpp"

const char *const forkwise::own_version = "@VERSION@";
const char *const forkwise::own_commit = "@COMMIT@";
]])
