#include "driver/compiler_flags.hpp"

#include "support/text.hpp"

#include <fmt/format.h>

namespace forkwise {
namespace {

using Words = std::vector<std::string>;

bool starts_with(std::string_view text, std::string_view start) {
    return text.substr(0, start.size()) == start;
}

/// Where a path may start in the word; its length if nowhere.
std::size_t path_offset(std::string_view word) {
    for (std::string_view option :
         {"-I", "-L", "-B", "-isystem", "-iquote", "-idirafter", "-include", "-imacros", "@"})
        if (starts_with(word, option)) return option.size();
    if (!starts_with(word, "-")) return 0;
    const std::size_t equals = word.find('=');
    return equals == std::string_view::npos || starts_with(word, "-D") ? word.size() : equals + 1;
}

/// The values of an option such as -L, whether they are joined to it or follow it.
Words values_of(std::string_view option, const Words &flags) {
    Words values;
    for (std::size_t i = 0; i < flags.size(); ++i) {
        if (flags[i] == option && i + 1 < flags.size())
            values.push_back(flags[++i]);
        else if (starts_with(flags[i], option))
            values.push_back(flags[i].substr(option.size()));
    }
    return values;
}

} // namespace

Words with_paths_replaced(Words flags,
                          const std::function<std::string(const std::string &)> &replace) {
    for (std::string &flag : flags) {
        if (starts_with(flag, "-Wl,") || starts_with(flag, "-Wp,"))
            flag = flag.substr(0, 4) +
                   join(with_paths_replaced(split(flag.substr(4), ','), replace), ",");
        else if (const std::size_t offset = path_offset(flag); offset < flag.size())
            flag = flag.substr(0, offset) + replace(flag.substr(offset));
    }
    return flags;
}

Words library_candidates(const Words &flags) {
    Words files;
    for (const std::string &folder : values_of("-L", flags))
        for (const std::string &name : values_of("-l", flags)) {
            if (starts_with(name, ":"))
                files.push_back(fmt::format("{}/{}", folder, name.substr(1)));
            else
                for (const char *kind : {"so", "a"})
                    files.push_back(fmt::format("{}/lib{}.{}", folder, name, kind));
        }
    return files;
}

} // namespace forkwise
