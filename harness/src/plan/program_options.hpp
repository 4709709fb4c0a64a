#pragma once

#include <string>
#include <vector>

namespace forkwise {

/// Existing programs that are measured in place of workloads. docs/programs.md describes each.
struct ProgramOptions {
    std::vector<std::string> commands;    ///< [NAME=]WORDS, with placeholders such as {threads}.
    std::vector<std::string> benchmarks;  ///< Google Benchmark executables, each with its flags.
    std::vector<std::string> environment; ///< NAME=VALUE, with placeholders.
    bool shell = false;
    std::string expect, expect_file, reported_time;

    bool any() const { return !commands.empty() || !benchmarks.empty(); }

    /// The flags that would set these.
    std::vector<std::string> as_flags() const {
        std::vector<std::string> words;
        auto add = [&](const char *flag, const std::vector<std::string> &values) {
            for (const std::string &value : values)
                if (!value.empty()) words.insert(words.end(), {flag, value});
        };
        add("--command", commands), add("--google-benchmark", benchmarks),
            add("--env", environment);
        add("--expect", {expect}), add("--expect-file", {expect_file}),
            add("--reported-time", {reported_time});
        if (shell) words.emplace_back("--shell");
        return words;
    }
};

} // namespace forkwise
