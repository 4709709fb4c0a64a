#include "driver/modules.hpp"

#include "support/process.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <cstdlib>

namespace forkwise {
namespace {

using Words = std::vector<std::string>;

void append(Words &words, const Words &more) {
    words.insert(words.end(), more.begin(), more.end());
}

Words compiler_words() {
    const char *chosen = std::getenv("CC");
    if (chosen && fs::exists(chosen)) return {chosen};
    Words words;
    for (const std::string &word : split(chosen ? chosen : "", ' '))
        if (!word.empty()) words.push_back(word);
    return words.empty() ? Words{"cc"} : words;
}

/// The compiler splits a response file at spaces and honours quotes, but expands nothing.
std::string response_file(const fs::path &path, const std::string &flags) {
    write_file(path, flags + '\n');
    return "@" + path.string();
}

/// Returns the compiler's warnings.
std::string compile(const Words &command, const ModuleSource &source) {
    const Completion compiler = run_process({command, source.folder});
    if (compiler.end == Completion::End::not_started)
        throw RunError(fmt::format("the C compiler {} {}; install gcc or clang, or name one in CC",
                                   in_quotes(command[0]), compiler.ending()));
    if (compiler.end != Completion::End::exited)
        throw RunError(fmt::format("the C compiler stopped: {}", compiler.ending()));
    if (!compiler.succeeded())
        throw InputError(
            fmt::format("{} does not compile:\n{}", source.file.string(), trim(compiler.output)));
    return compiler.output;
}

} // namespace

Module compile_module(const ModuleSource &source, ModuleFlags flags, const fs::path &headers,
                      const fs::path &output_folder) {
    std::vector<fs::path> files = source.options.sources;
    files.insert(files.begin(), source.file);
    for (const fs::path &file : files)
        if (!fs::is_regular_file(file)) throw InputError("there is no file " + file.string());

    make_folder(output_folder);
    Words before = compiler_words();
    append(before, flags["common"]);
    flags.erase("common");
    Words after = {"-I" + headers.string(),
                   response_file(output_folder / "cflags", source.options.cflags)};
    after.insert(after.end(), files.begin(), files.end());
    append(after, {response_file(output_folder / "libs", source.options.libs), "-lm"});

    Module module;
    for (const auto &[field, own_flags] : flags) {
        module[field] = output_folder / (field + ".so");
        Words command = before;
        for (const Words &part : {own_flags, after, Words{"-o", module[field]}})
            append(command, part);
        const std::string warnings = compile(command, source);
        if (field == "module") fmt::print(stderr, "{}", warnings);
    }
    return module;
}

} // namespace forkwise
