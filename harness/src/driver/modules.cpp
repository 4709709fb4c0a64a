#include "driver/modules.hpp"

#include "support/process.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <cstdlib>

namespace forkwise {
namespace {

using Words = std::vector<std::string>;

Words operator+(Words words, const Words &more) {
    words.insert(words.end(), more.begin(), more.end());
    return words;
}

Words compiler_words() {
    const char *chosen = std::getenv("CC");
    if (chosen && fs::exists(chosen)) return {fs::absolute(chosen)};
    const Words words = split_words(chosen ? chosen : "");
    return words.empty() ? Words{"cc"} : words;
}

/// The files in the rules that `cc -M` prints.
Words prerequisites_in(const std::string &rules) {
    Words files(1);
    for (std::size_t i = 0; i < rules.size(); ++i) {
        const std::string_view pair = std::string_view(rules).substr(i, 2);
        if (pair == "\\ " || pair == "\\#" || pair == "$$")
            files.back() += rules[++i];
        else if (rules[i] == ' ' || rules[i] == '\n')
            files.emplace_back();
        else
            files.back() += rules[i];
    }
    return files;
}

} // namespace

/// Returns what the compiler said.
std::string ModuleCompiler::run(const ModuleSource &source, const Words &arguments) const {
    Words files = {source.file};
    files.insert(files.end(), source.options.sources.begin(), source.options.sources.end());
    for (const std::string &file : files)
        if (!fs::is_regular_file(file)) throw InputError("there is no file " + file);

    Invocation invocation = {compiler_words() + flags_.at("common") + arguments +
                                 Words{"-I" + headers_.string()} +
                                 split_words(source.options.cflags) + files +
                                 split_words(source.options.libs) + Words{"-lm"},
                             source.folder};
    invocation.environment["TMPDIR"] = scratch_.path(); // A killed compiler leaves its files.
    const Completion compiler = run_process(invocation);
    if (compiler.end == Completion::End::not_started)
        throw RunError(fmt::format("the C compiler {} {}; install gcc or clang, or name one in CC",
                                   in_quotes(invocation.arguments[0]), compiler.ending()));
    if (compiler.end != Completion::End::exited)
        throw RunError(fmt::format("the C compiler stopped: {}", compiler.ending()));
    if (!compiler.succeeded())
        throw InputError(
            fmt::format("{} does not compile:\n{}", source.file.string(), trim(compiler.output)));
    return compiler.output;
}

Module ModuleCompiler::compile(const ModuleSource &source) {
    const fs::path folder = scratch_.path() / std::to_string(compiled_++);
    make_folder(folder);
    Module module;
    for (const auto &[field, own_flags] : flags_) {
        if (field == "common") continue;
        module[field] = folder / (field + ".so");
        // Without where the headers are, two builds of the same code are the same bytes.
        const std::string warnings =
            run(source, own_flags + Words{"-ffile-prefix-map=" + headers_.string() + "=include",
                                          "-o", module[field]});
        if (field == "module") fmt::print(stderr, "{}", warnings);
    }
    return module;
}

std::vector<fs::path> ModuleCompiler::inputs_of(const ModuleSource &source) {
    const Words names =
        prerequisites_in(run(source, {"-M", "-w", "-Wno-unused-command-line-argument"})) +
        split(run(source, {"-Wl,--trace", "-w", "-o", scratch_.path() / "traced.so"}), '\n');
    std::vector<fs::path> inputs;
    for (const std::string &name : names) {
        std::error_code not_a_path;
        const fs::path file = source.folder / name.substr(0, name.find(".a(") == std::string::npos
                                                                 ? name.size()
                                                                 : name.find(".a(") + 2);
        if (name.rfind(headers_.string() + "/", 0) != 0 && fs::is_regular_file(file, not_a_path))
            inputs.push_back(file);
    }
    return inputs;
}

void ModuleCompiler::describe(const ModuleSource &source, WorkloadInfo &info) const {
    info.compiler = split(run_process({compiler_words() + Words{"--version"}}).output, '\n')[0];
    info.flags = shell_command(flags_.at("common") + split_words(source.options.cflags) +
                               split_words(source.options.libs));
}

} // namespace forkwise
