#include "driver/protocol.hpp"

#include "driver/environment.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

#include <nlohmann/json.hpp>

#include <format>

namespace forkwise {
namespace {

using Json = nlohmann::json;

constexpr double question_timeout_s = 60;
constexpr std::size_t longest_message = 400;

std::string dump(const Json &json) {
    return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Completion send(const fs::path &executable, Json request, const Files &files, double timeout_s) {
    for (const auto &[field, path] : files) request[field] = path;
    return run_process({{executable, dump(request)}, {}, timeout_s, cell_environment()});
}

/// The end of the text, on one line.
std::string tail(std::string_view text) {
    text = trim(text);
    if (text.size() > longest_message) {
        text.remove_prefix(text.size() - longest_message);
        auto inside_character = [](char byte) { return (byte & 0xC0) == 0x80; };
        while (!text.empty() && inside_character(text[0])) text.remove_prefix(1);
    }
    std::string line(text);
    ranges::replace_if(line, [](unsigned char byte) { return byte < ' '; }, ' ');
    return Json::parse(dump(line)); // Replaces what is not UTF-8.
}

std::string explain(const std::string &cause, const Completion &child) {
    const std::string output = tail(child.output);
    return output.empty() ? cause : cause + ": " + output;
}

auto question(const fs::path &executable, const Json &request, const Files &files, auto parser) {
    const Completion child = send(executable, request, files, question_timeout_s);
    const Json reply = Json::parse(child.reply, nullptr, false);
    std::string cause = child.succeeded() ? "did not answer as a runner" : child.ending();
    try {
        if (reply.is_object() && reply.value("status", "ok") != "ok")
            throw RunError(reply.value("message", executable.string() + " refused"));
        if (reply.is_object() && child.succeeded()) return parser(reply);
    } catch (const InputError &error) {
        cause += std::format(" ({})", error.what());
    } catch (const Json::exception &error) {
        cause += std::format(" ({})", error.what());
    }
    throw RunError(explain(executable.string() + " " + cause, child));
}

IntegerRange range_in(const Json &json, const std::string &suffix) {
    const auto most = json.value<std::int64_t>("max" + suffix, 0);
    return {suffix.empty() ? 0 : json.value<std::int64_t>("default" + suffix, 0),
            json.value<std::int64_t>("min" + suffix, 0), most == 0 ? INT64_MAX : most};
}

std::vector<Parameter> parameters_in(const Json &owner) {
    std::vector<Parameter> parameters;
    for (const Json &json : owner.value("parameters", Json::array())) {
        const auto kind = choose("kind of parameter", json.value("kind", "integer"),
                                 {"integer", "real", "text", "file"});
        parameters.push_back({json.at("name"), json.value("summary", ""), json.value("default", ""),
                              json.value("choices", Strings()), range_in(json, ""),
                              static_cast<Parameter::Kind>(kind)});
    }
    return parameters;
}

Workload workload_in(const Json &json) {
    Workload workload;
    workload.name = json.at("name");
    workload.info.summary = json.value("summary", "");
    workload.info.size_unit = json.value("size_unit", "");
    workload.info.threshold_unit = json.value("threshold_unit", "");
    workload.info.arguments = {"--workload", workload.name};
    workload.size = range_in(json, "_size");
    workload.threshold = range_in(json, "_threshold");
    workload.only_forks = json.value("style", "") == "fork-join";
    workload.parameters = parameters_in(json);
    return workload;
}

std::string fact_text(const Json &json) {
    if (json.is_string()) return json;
    if (!json.is_array()) return json.is_null() ? "" : dump(json);
    return join(mapped(json, fact_text));
}

/// Reads a field that may be absent. Throws InputError with its name if it is of the wrong kind.
template <typename Value>
Value field_of(const Json &reply, const char *name, const Value &usual, const char *wanted) {
    try {
        return reply.value(name, Json()).is_null() ? usual : reply.at(name).get<Value>();
    } catch (const Json::exception &) {
        throw InputError(std::format("the field '{}' is {}, which is not {}", name,
                                     in_quotes(dump(reply.at(name))), wanted));
    }
}

double time_in(const Json &reply, const char *name, double usual, double least = 0) {
    const double time = field_of(reply, name, usual, "a number");
    if (time < least || time > longest_ns)
        throw InputError(
            std::format("the field '{}' is {}, which is not a possible time", name, time));
    return time < shortest_ns ? 0 : time;
}

void require_field(const Json &reply, const char *name) {
    if (reply.value(name, Json()).is_null())
        throw InputError(std::format("the field '{}' is missing", name));
}

Json object_in(const std::string &text) {
    if (trim(text).empty()) throw InputError("it wrote nothing to file descriptor 3");
    Json json = Json::parse(text, nullptr, false);
    if (!json.is_object()) throw InputError(in_quotes(trim(text)) + " is not a JSON object");
    return json;
}

Reply reply_in(const Completion &child, bool timed) {
    const Json json = object_in(child.reply);
    Reply reply;
    Sample &sample = reply.sample;
    require_field(json, "status");
    sample.status = parse_status(field_of(json, "status", std::string(), "text"));
    sample.message = tail(field_of(json, "message", std::string(), "text"));
    sample.placement = field_of(json, "placement", std::string(), "text");
    for (const auto &[name, value] : field_of(json, "counters", Json::object_t(), "an object"))
        if (value.is_number()) reply.counters[tail(name)] = value;
    if (sample.status != Status::ok) return reply;

    reply.json = child.reply;
    if (!timed) return reply;
    require_field(json, "wall_ns");
    sample.wall_ns = time_in(json, "wall_ns", 0, shortest_ns);
    sample.cpu_ns = time_in(json, "cpu_ns", 0);
    sample.waited_ns = time_in(json, "waited_ns", NAN);
    sample.iterations =
        std::max<std::int64_t>(0, field_of<std::int64_t>(json, "iterations", 0, "a number"));
    sample.verified = field_of(json, "verified", true, "true or false");
    sample.disturbed = field_of(json, "disturbed", false, "true or false");
    return reply;
}

Reply interpret(const Completion &child, const Request &request) {
    if (child.end == Completion::End::timed_out)
        return failed(Status::timeout, std::format("no answer within {} s", request.timeout_s),
                      child);
    if (child.end != Completion::End::exited) return failed(Status::crashed, child.ending(), child);
    try {
        Reply reply = reply_in(child, request.operation == "run");
        if (child.succeeded() || reply.sample.status != Status::ok) return reply;
        return failed(Status::crashed, child.ending(), child);
    } catch (const InputError &error) {
        return failed(Status::crashed,
                      std::format("{} without a valid reply ({})", child.ending(), error.what()),
                      child);
    }
}

} // namespace

Reply failed(Status status, const std::string &cause, const Completion &child) {
    Reply reply;
    reply.sample.status = status;
    reply.sample.message = explain(tail(cause), child);
    return reply;
}

std::vector<unsigned> ask_cpus(const fs::path &executable, const Files &files,
                               const std::string &pin) {
    return question(executable, {{"op", "cpus"}, {"pin", pin}}, files,
                    [](const Json &json) { return json.at("cpus").get<std::vector<unsigned>>(); });
}

Description ask_description(const fs::path &executable, const Files &files) {
    return question(executable, {{"op", "describe"}}, files, [](const Json &json) {
        Description description;
        require_field(json, "schedulers");
        require_field(json, "workloads");
        description.schedulers =
            field_of(json, "schedulers", description.schedulers, "a list of names");
        description.build = {json.value("version", ""), json.value("compiler", ""),
                             json.value("flags", ""), ""};
        description.workloads = mapped(json.at("workloads"), workload_in);
        description.common_parameters = parameters_in(json);
        description.module_flags = json.value("module_flags", ModuleFlags());
        description.libraries = json.value("libraries", description.libraries);
        return description;
    });
}

Machine ask_machine(const fs::path &executable, const Files &files) {
    return question(executable, {{"op", "machine"}}, files, [](const Json &json) {
        Machine machine;
        machine.cpu_model = json.value("cpu_model", "");
        machine.usable_cpus = std::max(1, json.at("usable_cpus").get<int>());
        machine.warnings = json.value("warnings", Strings());
        for (const auto &fact : json.items())
            if (fact.key() != "warnings" && fact.key() != "status")
                machine.facts[fact.key()] = fact_text(fact.value());
        machine.host = digest(host_name());
        note_environment(machine);
        return machine;
    });
}

Reply ask(const fs::path &executable, const Request &request, const Files &files) {
    const CellKey &key = request.key;
    Json json = {{"op", request.operation},
                 {"workload", key.workload},
                 {"size", key.size},
                 {"threshold", key.threshold},
                 {"scheduler", key.scheduler},
                 {"threads", key.threads},
                 {"pin", key.pin},
                 {"params", key.params},
                 {"seed", request.seed},
                 {"min_time_ms", request.sample_ms}};
    if (!request.trace.empty()) json["trace"] = request.trace;

    return interpret(send(executable, json, files, request.timeout_s), request);
}

} // namespace forkwise
