#include "driver/compiler_flags.hpp"

#include "support/text.hpp"

#include <format>

namespace forkwise {
namespace {

/// Where a path may start in the word; its length if nowhere.
std::size_t path_offset(std::string_view word) {
    for (std::string_view option :
         {"-I", "-L", "-B", "-isystem", "-iquote", "-idirafter", "-include", "-imacros", "@"})
        if (word.starts_with(option)) return option.size();
    if (!word.starts_with("-")) return 0;
    const std::size_t equals = word.find('=');
    return equals == std::string_view::npos || word.starts_with("-D") ? word.size() : equals + 1;
}

/// The values of an option such as -L, whether they are joined to it or follow it.
Strings values_of(std::string_view option, const Strings &flags) {
    Strings values;
    for (std::size_t i = 0; i < flags.size(); ++i) {
        if (flags[i] == option && i + 1 < flags.size())
            values.push_back(flags[++i]);
        else if (flags[i].starts_with(option))
            values.push_back(flags[i].substr(option.size()));
    }
    return values;
}

} // namespace

Strings with_paths_replaced(Strings flags,
                            const std::function<std::string(const std::string &)> &replace) {
    for (std::string &flag : flags) {
        if (flag.starts_with("-Wl,") || flag.starts_with("-Wp,"))
            flag = flag.substr(0, 4) +
                   join(with_paths_replaced(split(flag.substr(4), ','), replace), ",");
        else if (const std::size_t offset = path_offset(flag); offset < flag.size())
            flag = flag.substr(0, offset) + replace(flag.substr(offset));
    }
    return flags;
}

Strings library_candidates(const Strings &flags) {
    Strings files;
    for (const std::string &folder : values_of("-L", flags))
        for (const std::string &name : values_of("-l", flags)) {
            if (name.starts_with(":"))
                files.push_back(std::format("{}/{}", folder, name.substr(1)));
            else
                for (const char *kind : {"so", "a"})
                    files.push_back(std::format("{}/lib{}.{}", folder, name, kind));
        }
    return files;
}

} // namespace forkwise
