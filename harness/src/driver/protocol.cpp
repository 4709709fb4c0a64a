#include "driver/protocol.hpp"

#include "driver/environment.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <chrono>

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
    std::replace_if(
        line.begin(), line.end(), [](unsigned char byte) { return byte < ' '; }, ' ');
    return Json::parse(dump(line)); // Replaces what is not UTF-8.
}

std::string explain(const std::string &cause, const Completion &child) {
    const std::string output = tail(child.output);
    return output.empty() ? cause : cause + ": " + output;
}

template <typename Parser>
auto question(const fs::path &executable, const char *operation, const Files &files,
              Parser parser) {
    const Completion child = send(executable, {{"op", operation}}, files, question_timeout_s);
    const Json reply = Json::parse(child.reply, nullptr, false);
    std::string cause = child.succeeded() ? "did not answer as a cell" : child.ending();
    try {
        if (reply.is_object() && reply.value("status", "ok") != "ok")
            throw RunError(reply.value("message", executable.string() + " refused"));
        if (reply.is_object() && child.succeeded()) return parser(reply);
    } catch (const Json::exception &error) {
        cause += fmt::format(" ({})", error.what());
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
    for (const Json &json : owner.value("parameters", Json::array()))
        parameters.push_back({json.at("name"), json.value("summary", ""), json.value("default", ""),
                              json.value("choices", std::vector<std::string>()),
                              range_in(json, "")});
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
    workload.threshold_is_work = workload.info.threshold_is_duration();
    workload.only_forks = json.value("style", "") == "fork-join";
    workload.parameters = parameters_in(json);
    return workload;
}

std::string fact_text(const Json &json) {
    if (json.is_string()) return json;
    if (!json.is_array()) return json.is_null() ? "" : dump(json);
    std::vector<std::string> items;
    for (const Json &item : json) items.push_back(fact_text(item));
    return join(items);
}

Reply failed(Status status, const std::string &cause, const Completion &child) {
    Reply reply;
    reply.sample.status = status;
    reply.sample.message = explain(cause, child);
    return reply;
}

Reply reply_in(const Completion &child, bool timed) {
    const Json json = Json::parse(child.reply);
    Reply reply;
    Sample &sample = reply.sample;
    sample.status = parse_status(json.at("status").get<std::string>());
    sample.message = tail(json.value("message", ""));
    sample.placement = json.value("placement", "");
    const Json counters = json.value("counters", Json::object());
    for (const auto &counter : counters.items())
        if (counter.value().is_number()) reply.counters[tail(counter.key())] = counter.value();
    if (sample.status != Status::ok) return reply;

    reply.json = child.reply;
    if (!timed) return reply;
    sample.wall_ns = json.at("wall_ns");
    sample.cpu_ns = json.value("cpu_ns", 0.0);
    sample.iterations = std::max<std::int64_t>(0, json.value<std::int64_t>("iterations", 0));
    sample.verified = json.value("verified", true);
    sample.disturbed = json.value("disturbed", false);
    if (json.value("waited_ns", Json()).is_number()) sample.waited_ns = json["waited_ns"];
    auto is_possible = [](double time) { return !(time < 0 || time > longest_ns); };
    if (sample.wall_ns < shortest_ns || !is_possible(sample.wall_ns) ||
        !is_possible(sample.cpu_ns) || !is_possible(sample.waited_ns))
        return failed(Status::crashed, "reported no possible time", child);
    return reply;
}

Reply interpret(const Completion &child, const Request &request) {
    if (child.end == Completion::End::timed_out)
        return failed(Status::timeout, fmt::format("no answer within {} s", request.timeout_s),
                      child);
    if (child.end != Completion::End::exited) return failed(Status::crashed, child.ending(), child);
    try {
        Reply reply = reply_in(child, request.operation == "run");
        if (child.succeeded() || reply.sample.status != Status::ok) return reply;
        return failed(Status::crashed, child.ending(), child);
    } catch (const std::exception &) {
        return failed(Status::crashed, child.ending() + " without a valid reply", child);
    }
}

} // namespace

Description ask_description(const fs::path &executable, const Files &files) {
    return question(executable, "describe", files, [](const Json &json) {
        Description description;
        json.at("schedulers").get_to(description.schedulers);
        description.build = {json.value("version", ""), json.value("compiler", ""),
                             json.value("flags", ""), ""};
        for (const Json &workload : json.at("workloads"))
            description.workloads.push_back(workload_in(workload));
        description.common_parameters = parameters_in(json);
        description.module_flags = json.value("module_flags", ModuleFlags());
        description.libraries = json.value("libraries", description.libraries);
        return description;
    });
}

Machine ask_machine(const fs::path &executable, const Files &files) {
    return question(executable, "machine", files, [](const Json &json) {
        Machine machine;
        machine.cpu_model = json.value("cpu_model", "");
        machine.usable_cpus = std::max(1, json.at("usable_cpus").get<int>());
        machine.warnings = json.value("warnings", std::vector<std::string>());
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

    const auto start = std::chrono::steady_clock::now();
    Reply reply = interpret(send(executable, json, files, request.timeout_s), request);
    reply.sample.elapsed_s =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    return reply;
}

} // namespace forkwise
