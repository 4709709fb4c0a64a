#include "driver/modules.hpp"

#include "support/process.hpp"
#include "support/text.hpp"

#include <cstdlib>
#include <format>
#include <print>
#include <utility>

namespace forkwise {
namespace {

constexpr const char *unused_flags_are_fine = "-Wno-unused-command-line-argument";

Strings compiler_words(bool is_cpp) {
    const char *chosen = std::getenv(is_cpp ? "CXX" : "CC");
    if (chosen && fs::is_regular_file(chosen)) return {fs::absolute(chosen)};
    const Strings words = split_words(chosen ? chosen : "");
    return words.empty() ? Strings{is_cpp ? "c++" : "cc"} : words;
}

/// A compiler refuses the other language's standard, whether a runner or the user names it.
Strings for_language(bool is_cpp, Strings flags) {
    std::erase_if(flags, [&](const std::string &flag) {
        return flag.starts_with("-std=") && flag.contains("++") != is_cpp;
    });
    if (!is_cpp) return flags;
    std::erase(flags, "-D_GNU_SOURCE="); // C++ has it already, and clang warns of a second.
    return Strings{"-std=gnu++23"} + flags;
}

Strings files_of(const ModuleSource &source) {
    return Strings{source.file} +
           Strings(source.options.sources.begin(), source.options.sources.end());
}

bool has_cpp(const ModuleSource &source) {
    return ranges::any_of(files_of(source), is_cpp_file);
}

/// The files in the rules that `cc -M` prints.
Strings prerequisites_in(const std::string &rules) {
    Strings files(1);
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
std::string ModuleCompiler::run(const ModuleSource &source, bool is_cpp, const Strings &flags,
                                const Strings &rest) const {
    const Strings all_flags =
        flags + Strings{"-I" + headers_.string()} + split_words(source.options.cflags);
    Invocation invocation = {compiler_words(is_cpp) + for_language(is_cpp, all_flags) + rest,
                             source.folder};
    invocation.environment["TMPDIR"] = scratch_; // A killed compiler leaves its files.
    const Completion compiler = run_process(invocation);
    const char *language = is_cpp ? "C++" : "C";
    if (compiler.end == Completion::End::not_started)
        throw RunError(std::format("the {} compiler {} {}; install gcc or clang, or name one in {}",
                                   language, in_quotes(invocation.arguments[0]), compiler.ending(),
                                   is_cpp ? "CXX" : "CC"));
    if (compiler.end != Completion::End::exited)
        throw RunError(std::format("the {} compiler stopped: {}", language, compiler.ending()));
    if (!compiler.succeeded())
        throw InputError(
            std::format("{} does not compile:\n{}", source.file.string(), trim(compiler.output)));
    return compiler.output;
}

/// A C++ compiler would read C files as C++, so among C++ files they are compiled first.
std::string ModuleCompiler::link(const ModuleSource &source, const Strings &flags,
                                 const Strings &output) const {
    const bool is_cpp = has_cpp(source);
    Strings files = files_of(source);
    std::string said;
    for (std::size_t i = 0; i < files.size(); ++i) {
        if (!fs::is_regular_file(files[i])) throw InputError("there is no file " + files[i]);
        if (!is_cpp || fs::path(files[i]).extension() != ".c") continue;
        const std::string object = scratch_ / std::format("{}.o", i);
        said += run(source, false, flags,
                    {unused_flags_are_fine, "-c", std::exchange(files[i], object), "-o", object});
    }
    return said + run(source, is_cpp, flags,
                      files + split_words(source.options.libs) + Strings{"-lm"} + output);
}

fs::path ModuleCompiler::compile(const ModuleSource &source, const ModuleFlags &flags,
                                 const std::string &field) {
    fs::path module = scratch_ / std::format("{}-{}.so", field, compiled_++);
    // Without where the headers are, two builds of the same code are the same bytes.
    const Strings anywhere = {"-ffile-prefix-map=" + headers_.string() + "=include"};
    const std::string warnings =
        link(source, flags.at("common") + anywhere + flags.at(field), {"-o", module});
    if (flags.at(field).empty()) std::print(stderr, "{}", warnings);
    return module;
}

std::vector<fs::path> ModuleCompiler::inputs_of(const ModuleSource &source,
                                                const ModuleFlags &flags) const {
    const Strings quietly = flags.at("common") + Strings{"-w", unused_flags_are_fine};
    Strings names =
        split(link(source, quietly, {"-O0", "-Wl,--trace", "-o", scratch_ / "traced.so"}), '\n');
    for (const std::string &file : files_of(source))
        names =
            names + prerequisites_in(run(source, is_cpp_file(file), quietly,
                                         Strings{"-M", file} + split_words(source.options.libs)));
    std::vector<fs::path> inputs;
    for (const std::string &name : names) {
        std::error_code not_a_path;
        const std::size_t member = name.find(".a("); // Of an archive.
        const fs::path file =
            source.folder / (member == std::string::npos ? name : name.substr(0, member + 2));
        if (!name.starts_with(headers_.string() + "/") &&
            !name.starts_with(scratch_.string() + "/") && fs::is_regular_file(file, not_a_path))
            inputs.push_back(file);
    }
    return inputs;
}

void ModuleCompiler::describe(const ModuleSource &source, const ModuleFlags &flags,
                              WorkloadInfo &info) {
    const bool is_cpp = has_cpp(source);
    info.compiler =
        split(run_process({compiler_words(is_cpp) + Strings{"--version"}}).output, '\n')[0];
    info.flags = shell_command(
        for_language(is_cpp, flags.at("common") + split_words(source.options.cflags)) +
        split_words(source.options.libs));
}

} // namespace forkwise
