#include "plan/experiment.hpp"
#include "support/text.hpp"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <set>

namespace forkwise {
namespace {

constexpr std::size_t largest_file_mb = 1;

std::vector<std::string> sweep_keys() {
    return {"name",           "finding", "workloads",  "sizes",       "thresholds",
            "schedulers",     "threads", "pin",        "params",      "rounds",
            "confirm_rounds", "control", "may_starve", "count_forks", "sample_ms"};
}

std::vector<std::string> file_keys() {
    std::vector<std::string> keys = sweep_keys();
    keys.insert(keys.begin(),
                {"title", "budget", "timeout", "seed", "sources", "cflags", "libs", "sweep"});
    return keys;
}

class FileReader {
public:
    explicit FileReader(fs::path file) : file_(std::move(file)) {}

    Experiment read(const toml::table &root) {
        experiment_.name = file_.stem();
        std::vector<const toml::table *> tables;
        SweepSettings defaults;
        for_each_key(root, file_keys(), [&](const std::string &key, const toml::node &node) {
            if (key == "sweep")
                tables = sweep_tables(node);
            else if (!read_file_key(key, node))
                read_sweep_key(key, node, defaults);
        });
        for (const toml::table *table : tables) {
            SweepSettings own;
            for_each_key(*table, sweep_keys(), [&](const std::string &key, const toml::node &node) {
                read_sweep_key(key, node, own);
            });
            add_sweep(defaults, own, line_of(*table));
        }
        if (tables.empty()) add_sweep(defaults, {}, file_);
        return experiment_;
    }

private:
    std::string line_of(const toml::node &node) const {
        return fmt::format("{}: line {}", file_.string(), node.source().begin.line);
    }

    [[noreturn]] void refuse(const toml::node &node, const std::string &cause) const {
        throw InputError(line_of(node) + ": " + cause);
    }

    template <typename Visit>
    void for_each_key(const toml::table &table, const std::vector<std::string> &keys, Visit visit) {
        std::set<std::string> seen;
        for (const auto &entry : table) {
            const std::string &key = keys[at_place(
                line_of(entry.second), [&] { return choose("key", entry.first.str(), keys); })];
            if (!seen.insert(key).second) refuse(entry.second, key + " is set twice");
            visit(key, entry.second);
        }
    }

    Setting scalar(const std::string &key, const toml::node &node) const {
        const std::string place = line_of(node) + ": " + key;
        if (const auto *text = node.as_string()) return {text->get(), place};
        if (const auto *whole = node.as_integer()) return {std::to_string(whole->get()), place};
        if (const auto *real = node.as_floating_point())
            return {fmt::format("{}", real->get()), place};
        if (const auto *truth = node.as_boolean()) return {truth->get() ? "true" : "false", place};
        refuse(node, key + " takes text, a number or a flat list of them");
    }

    std::vector<Setting> items(const std::string &key, const toml::node &node) const {
        if (!node.is_array()) return {scalar(key, node)};
        std::vector<Setting> all;
        for (const toml::node &item : *node.as_array()) all.push_back(scalar(key, item));
        return all;
    }

    Setting list(const std::string &key, const toml::node &node) const {
        std::vector<std::string> texts;
        for (const Setting &item : items(key, node)) texts.push_back(item.text);
        return {join(texts), line_of(node) + ": " + key};
    }

    /// Compiler flags are a line as for a shell, or a list of single words.
    std::string flags(const std::string &key, const toml::node &node) const {
        if (!node.is_array()) return scalar(key, node).text;
        std::vector<std::string> words;
        for (const Setting &item : items(key, node)) words.push_back(item.text);
        return shell_command(words);
    }

    bool read_file_key(const std::string &key, const toml::node &node) {
        SourceOptions &options = experiment_.source_options;
        if (key == "title" || key == "budget" || key == "timeout" || key == "seed")
            experiment_.values[key] = list(key, node);
        else if (key == "cflags")
            options.cflags = flags(key, node);
        else if (key == "libs")
            options.libs = flags(key, node);
        else if (key == "sources")
            for (const Setting &item : items(key, node))
                options.sources.push_back(fs::absolute(file_.parent_path() / item.text));
        else
            return false;
        return true;
    }

    void read_sweep_key(const std::string &key, const toml::node &node,
                        SweepSettings &sweep) const {
        if (key == "workloads") {
            for (const Setting &item : items(key, node))
                for (const WorkloadChoice &workload : parse_workloads(item, file_.parent_path()))
                    sweep.workloads.push_back(workload);
        } else if (key == "params") {
            if (!node.is_table())
                refuse(node, "params takes a table, such as { input = \"sorted\" }");
            for (const auto &[name, values] : *node.as_table())
                sweep.params[folded_name(name.str())] = list(std::string(name.str()), values);
        } else {
            sweep.values[key] = list(key, node);
        }
    }

    std::vector<const toml::table *> sweep_tables(const toml::node &node) const {
        if (node.is_table()) return {node.as_table()};
        if (!node.is_array_of_tables()) refuse(node, "start each sweep with a [[sweep]] line");
        std::vector<const toml::table *> tables;
        for (const toml::node &item : *node.as_array()) tables.push_back(item.as_table());
        return tables;
    }

    void add_sweep(SweepSettings sweep, const SweepSettings &own, const std::string &place) {
        sweep.override_with(own);
        const std::string number = std::to_string(experiment_.sweeps.size() + 1);
        const Setting &name =
            sweep.values.try_emplace("name", Setting{"sweep-" + number, place}).first->second;
        if (!sweep_names_.insert(folded_name(name.text)).second)
            throw InputError(name.place + ": another sweep is called " + in_quotes(name.text));
        experiment_.sweeps.push_back(std::move(sweep));
    }

    fs::path file_;
    Experiment experiment_;
    std::set<std::string> sweep_names_;
};

} // namespace

Experiment read_experiment(const fs::path &file) {
    try {
        return FileReader(file).read(toml::parse(read_file(file, largest_file_mb)));
    } catch (const toml::parse_error &error) {
        throw InputError(fmt::format("{}: line {}: {}", file.string(), error.source().begin.line,
                                     error.description()));
    }
}

} // namespace forkwise
