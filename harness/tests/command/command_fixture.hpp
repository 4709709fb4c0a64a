#pragma once

#include "results/run.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

#include <gmock/gmock.h>

#include <format>

namespace forkwise {

/// Runs shell lines in an empty folder, with `forkwise` in the PATH and a lock file of their own.
/// In them, `await PID COMMAND...` repeats the command until it succeeds, and ends the script if
/// that process ends first.
class CommandTest : public testing::Test {
protected:
    Completion shell(const std::string &script) const {
        const std::string setup =
            std::format(R"(export TMPDIR={} PATH={}:"$PATH"
            lives() {{ grep -qs '^State:.[^Z]' "/proc/$1/status"; }}
            await() {{
                awaited=$1; shift
                until "$@"; do
                    lives "$awaited" || "$@" || {{ echo "it ended before: $*"; exit 99; }}
                    sleep 0.01
                done
            }}
            )",
                        shell_command({scratch.path()}), shell_command({prefix / "bin"}));
        return run_process({{"sh", "-c", setup + script}, scratch.path(), 200});
    }

    /// The script's output, which must have ended with this status.
    std::string output_of(const std::string &script, int status = 0) const {
        const Completion done = shell(script);
        EXPECT_EQ(done.ending(), "exited with status " + std::to_string(status)) << script << "\n"
                                                                                 << done.output;
        return done.output;
    }

    std::vector<Cell> cells_in(const std::string &folder) const {
        return load_run(scratch.path() / folder).sweeps.at(0).cells;
    }

    std::size_t samples_in(const std::string &folder) const {
        std::size_t count = 0;
        for (const Cell &cell : cells_in(folder)) count += cell.samples.size();
        return count;
    }

    ScratchFolder scratch;
    fs::path prefix = BUILD_FOLDER;
};

} // namespace forkwise
