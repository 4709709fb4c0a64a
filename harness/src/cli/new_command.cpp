#include "cli/command.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

#include <cctype>
#include <print>

namespace forkwise {
namespace {

/// The name goes into a C string and into comments, where it must not end either.
std::string workload_name(const fs::path &file) {
    std::string name = file.stem();
    auto is_unsafe = [](unsigned char letter) {
        return std::iscntrl(letter) || std::string_view("\"\\*?").contains(char(letter));
    };
    ranges::replace_if(name, is_unsafe, '_');
    return name;
}

Exit create_workload(const Arguments &arguments) {
    fs::path file = *arguments.one("name");
    if (file.filename().empty())
        throw InputError("the workload needs a name, as in `forkwise new mine`");
    if (!is_source_file(file)) file += ".c";
    if (fs::exists(fs::symlink_status(file)))
        throw InputError(file.string() + " already exists; choose another name");

    const std::string text =
        read_file(Installation::own().data() /
                  (is_cpp_file(file) ? "templates/workload.cpp" : "templates/workload.c"));
    write_file(file, replaced(text, "@NAME@", workload_name(file)));
    std::println("Wrote {0}. Put your code in it, then:\n  forkwise run {1}\n  forkwise tune {1}",
                 file.string(), shell_command({file}));
    return Exit::done;
}

} // namespace

Command new_command() {
    return {"new",
            "Write a small workload to start your own from",
            {{"name", "NAME", "The file becomes NAME.c; say NAME.cpp for C++",
              Option::Count::required}},
            create_workload};
}

} // namespace forkwise
