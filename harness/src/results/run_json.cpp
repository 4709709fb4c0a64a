#include "results/run_json.hpp"

#include "support/error.hpp"

#include <nlohmann/json.hpp>

#include <format>

namespace forkwise {
namespace {

using Json = nlohmann::json;

constexpr int format_version = 1;
constexpr int most_shards = 100'000;

/// "[json.exception.KIND] cause" without the brackets.
std::string cause_of(const Json::exception &error) {
    const std::string_view message = error.what();
    return std::string(message.substr(message.find(' ') + 1));
}

struct Writer {
    Json &json;

    void required(const char *key, const auto &value) { json[key] = value; }
    void optional(const char *key, const auto &value) {
        if (!value.empty()) json[key] = value;
    }
};

struct Reader {
    const Json &json;

    void required(const char *key, auto &value) {
        if (!json.contains(key)) throw InputError(std::format("the key '{}' is missing", key));
        at_place(key, [&] {
            try {
                json.at(key).get_to(value);
            } catch (const Json::exception &error) {
                throw InputError(cause_of(error));
            }
        });
    }

    void optional(const char *key, auto &value) {
        if (json.contains(key)) required(key, value);
    }
};

// The keys of run.json, for reading and for writing. Stored runs must go on opening, so a key is
// never renamed, and one that is added is optional.

void list_keys(auto keys, CellKey &key) {
    keys.required("workload", key.workload);
    keys.required("size", key.size);
    keys.required("threshold", key.threshold);
    keys.required("scheduler", key.scheduler);
    keys.required("threads", key.threads);
    keys.required("pin", key.pin);
    keys.required("arm", key.arm);
    keys.required("params", key.params);
}

void list_keys(auto keys, Cell &cell) {
    keys.required("key", cell.key);
    keys.required("may_starve", cell.may_starve);
}

void list_keys(auto keys, Sweep &sweep) {
    keys.required("name", sweep.name);
    keys.required("finding", sweep.finding);
    keys.required("rounds", sweep.rounds);
    keys.required("confirm_rounds", sweep.confirm_rounds);
    keys.required("count_forks", sweep.count_forks);
    keys.required("sample_ms", sweep.sample_ms);
    keys.required("cells", sweep.cells);
}

void list_keys(auto keys, Machine &machine) {
    keys.required("cpu_model", machine.cpu_model);
    keys.required("usable_cpus", machine.usable_cpus);
    keys.required("facts", machine.facts);
    keys.required("warnings", machine.warnings);
    keys.optional("host", machine.host);
    keys.optional("environment", machine.environment);
}

void list_keys(auto keys, SchedulerInfo &scheduler) {
    keys.required("version", scheduler.version);
    keys.required("compiler", scheduler.compiler);
    keys.required("flags", scheduler.flags);
    keys.required("peer", scheduler.peer);
}

void list_keys(auto keys, WorkloadInfo &workload) {
    keys.required("summary", workload.summary);
    keys.required("size_unit", workload.size_unit);
    keys.required("threshold_unit", workload.threshold_unit);
    keys.required("arguments", workload.arguments);
    keys.required("digest", workload.digest);
    keys.optional("compiler", workload.compiler);
    keys.optional("flags", workload.flags);
}

void list_keys(auto keys, Side &side) {
    keys.required("label", side.label);
    keys.optional("commit", side.commit);
    keys.optional("digest", side.digest);
}

void list_keys(auto keys, Run &run) {
    keys.required("kind", run.kind);
    keys.required("experiment", run.experiment);
    keys.required("title", run.title);
    keys.required("command", run.command);
    keys.required("directory", run.directory);
    keys.required("started", run.started);
    keys.required("version", run.version);
    keys.required("commit", run.commit);
    keys.required("seed", run.seed);
    keys.required("budget_s", run.budget_s);
    keys.required("timeout_s", run.timeout_s);
    keys.required("plan_id", run.plan_id);
    keys.required("shard_count", run.shard_count);
    keys.required("shards", run.shards);
    keys.required("machine", run.machine);
    keys.required("schedulers", run.schedulers);
    keys.required("missing", run.missing);
    keys.required("workloads", run.workloads);
    keys.required("sweeps", run.sweeps);
    keys.optional("user_commit", run.user_commit);
    keys.optional("sides", run.sides);
    keys.optional("notes", run.notes);
    keys.optional("added_columns", run.added_columns);
}

template <typename Value>
concept Listed = requires(Reader reader, Value value) { list_keys(reader, value); };

} // namespace

static void to_json(Json &json, const Arm &arm) {
    json = to_string(arm);
}

static void from_json(const Json &json, Arm &arm) {
    arm = parse_arm(json.get<std::string>());
}

template <Listed Value>
static void to_json(Json &json, const Value &value) {
    list_keys(Writer{json}, const_cast<Value &>(value)); // A writer only reads.
}

template <Listed Value>
static void from_json(const Json &json, Value &value) {
    list_keys(Reader{json}, value);
}

std::string format_run_json(const Run &run) {
    Json json = run;
    json["format"] = format_version;
    return json.dump(1, ' ', false, Json::error_handler_t::replace) + '\n';
}

Run parse_run_json(std::string_view text) {
    try {
        const Json json = Json::parse(text);
        int format = 0;
        Reader{json}.required("format", format);
        if (format != format_version)
            throw InputError(std::format("it has format {}, and this forkwise reads format {}",
                                         format, format_version));
        Run run = json;
        if (run.shard_count < 1 || run.shard_count > most_shards)
            throw InputError(std::format("shard_count must be from 1 to {}", most_shards));
        for (Sweep &sweep : run.sweeps) sweep.sort();
        return run;
    } catch (const Json::exception &error) {
        throw InputError(cause_of(error));
    }
}

} // namespace forkwise
