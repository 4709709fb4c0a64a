#include "plan/experiment.hpp"
#include "support/text.hpp"

#include <toml++/toml.h>

#include <algorithm>
#include <format>
#include <set>

namespace forkwise {
namespace {

constexpr std::size_t largest_file_mb = 1;
constexpr int most_key_parts = 16;

/// The position after the string or comment that starts at `at`.
std::size_t end_of_text(std::string_view toml, std::size_t at) {
    const char opening = toml[at];
    if (opening == '#') return toml.find('\n', at);
    const std::string quote(toml.compare(at, 3, std::string(3, opening)) == 0 ? 3 : 1, opening);
    for (at += quote.size(); at < toml.size() && toml.compare(at, quote.size(), quote) != 0; ++at)
        if (opening == '"' && toml[at] == '\\') ++at;
    return toml.find_first_not_of(opening, at);
}

/// toml++ limits how deep values nest, but a key such as a.a.a... overflows its stack.
void refuse_deep_keys(const fs::path &file, std::string_view toml) {
    int parts = 1;
    for (std::size_t at = 0;
         (at = toml.find_first_of("\"'#.=,\n", at)) != std::string_view::npos;) {
        if (toml[at] == '"' || toml[at] == '\'' || toml[at] == '#')
            at = end_of_text(toml, at);
        else if ((parts = toml[at++] == '.' ? parts + 1 : 1) > most_key_parts)
            throw InputError(
                std::format("{}: line {}: a key has more than the limit of {} parts", file.string(),
                            1 + std::count(toml.begin(), toml.begin() + at, '\n'), most_key_parts));
    }
}

void add_names(const auto &keys, Strings &names) {
    for (const auto &key : keys)
        if (key.name) names.emplace_back(key.name);
}

class FileReader {
public:
    FileReader(fs::path file, Settings &settings) : file_(std::move(file)), settings_(settings) {}

    void read(const toml::table &root) {
        SweepSettings defaults = settings_.sweeps.at(0);
        settings_.sweeps.clear();
        const toml::node *sweeps = read_table(root, defaults, true);
        if (!sweeps) return add_sweep(defaults, file_);
        for (const toml::table *table : sweep_tables(*sweeps)) {
            SweepSettings sweep = defaults;
            read_table(*table, sweep, false);
            add_sweep(sweep, line_of(*table));
        }
    }

private:
    std::string line_of(const toml::node &node) const {
        return std::format("{}: line {}", file_.string(), node.source().begin.line);
    }

    [[noreturn]] void refuse(const toml::node &node, const std::string &cause) const {
        throw InputError(line_of(node) + ": " + cause);
    }

    /// Returns the value of the key `sweep`, or null.
    const toml::node *read_table(const toml::table &table, SweepSettings &sweep, bool is_root) {
        Strings keys;
        if (is_root) add_names(run_keys, keys), keys.emplace_back("sweep");
        add_names(sweep_keys, keys);
        std::set<std::string> seen;
        const toml::node *sweeps = nullptr;
        for (const auto &entry : table) {
            const toml::node &node = entry.second;
            const std::string &key = keys[at_place(
                line_of(node), [&] { return choose("key", entry.first.str(), keys); })];
            if (!seen.insert(key).second) refuse(node, key + " is set twice");
            if (key == "sweep") sweeps = &node;
            read_key(run_keys, key, node, settings_);
            read_key(sweep_keys, key, node, sweep);
        }
        return sweeps;
    }

    template <typename Target>
    void read_key(const std::vector<Key<Target>> &keys, const std::string &name,
                  const toml::node &node, Target &target) const {
        for (const Key<Target> &key : keys) {
            if (!key.name || key.name != name) continue;
            const Given given = {words(name, node), line_of(node) + ": " + name,
                                 file_.parent_path(), settings_.cpus};
            at_place(given.place, [&] { key.read(target, given); });
        }
    }

    std::string scalar(const std::string &key, const toml::node &node) const {
        if (const auto *text = node.as_string()) return text->get();
        if (const auto *whole = node.as_integer()) return std::to_string(whole->get());
        if (const auto *real = node.as_floating_point()) return std::format("{:.15g}", real->get());
        if (const auto *truth = node.as_boolean()) return truth->get() ? "true" : "false";
        refuse(node, key + " takes text, a number or a flat list of them");
    }

    Strings items(const std::string &key, const toml::node &node) const {
        if (!node.is_array()) return {scalar(key, node)};
        return mapped(*node.as_array(), [&](const toml::node &item) { return scalar(key, item); });
    }

    /// The value as it would follow the key's flag.
    Strings words(const std::string &key, const toml::node &node) const {
        if ((key == "cflags" || key == "libs") && node.is_array())
            return {shell_command(items(key, node))};
        if (key != "params") return items(key, node);
        if (!node.is_table()) refuse(node, "params takes a table, such as { input = \"sorted\" }");
        Strings params;
        for (const auto &[name, values] : *node.as_table())
            for (const std::string &item : items(std::string(name.str()), values))
                params.push_back(std::format("{}={}", name.str(),
                                             values.is_array() ? as_list_item(item) : item));
        return params;
    }

    std::vector<const toml::table *> sweep_tables(const toml::node &node) const {
        if (node.is_table()) return {node.as_table()};
        if (!node.is_array_of_tables()) refuse(node, "start each sweep with a [[sweep]] line");
        return mapped(*node.as_array(), [](const toml::node &item) { return item.as_table(); });
    }

    void add_sweep(SweepSettings sweep, const std::string &place) {
        List<std::string> &name = sweep.name;
        if (name.values.empty())
            name = {{std::format("sweep-{}", settings_.sweeps.size() + 1)}, place};
        if (!sweep_names_.insert(folded_name(name.values[0])).second)
            throw InputError(name.place + ": another sweep is called " + in_quotes(name.values[0]));
        settings_.sweeps.push_back(std::move(sweep));
    }

    fs::path file_;
    Settings &settings_;
    std::set<std::string> sweep_names_;
};

} // namespace

void read_experiment(const fs::path &file, Settings &settings) {
    settings.experiment = file.stem();
    settings.from_file = true;
    const std::string text = read_file(file, largest_file_mb);
    refuse_deep_keys(file, text);
    try {
        FileReader(file, settings).read(toml::parse(text));
    } catch (const toml::parse_error &error) {
        throw InputError(std::format("{}: line {}: {}", file.string(), error.source().begin.line,
                                     error.description()));
    }
}

} // namespace forkwise
