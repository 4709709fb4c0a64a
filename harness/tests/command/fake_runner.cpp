// A runner that answers at once, or misbehaves as its `fault` parameter says. The environment
// variable FAKE_RUNNER_GATE names a file: once that has as many bytes as FAKE_RUNNER_OPEN says, a
// runner writes its process id to GATE.pid and hangs. Every other sample adds a byte.
#include <nlohmann/json.hpp>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <unistd.h>

namespace {

using Json = nlohmann::json;

constexpr const char *description = R"({
  "schedulers": ["central", "steal", "serial"], "version": "fake 1",
  "workloads": [{"name": "sum", "size_unit": "elements", "default_size": 1000,
                 "threshold_unit": "elements", "default_threshold": 10,
                 "parameters": [{"name": "fault", "default": "none", "choices":
                     ["none", "wrong", "starved", "unsupported", "kill", "hang", "garbage"]}]}]})";

[[noreturn]] void hang() {
    for (;;) pause();
}

void pass_gate() {
    const char *gate = std::getenv("FAKE_RUNNER_GATE"), *open = std::getenv("FAKE_RUNNER_OPEN");
    if (!gate || !open) return;
    std::ofstream passed(gate, std::ios::app);
    if (std::filesystem::file_size(gate) < std::stoul(open)) {
        passed << '.';
        return;
    }
    std::ofstream(std::string(gate) + ".draft") << getpid();
    std::filesystem::rename(std::string(gate) + ".draft", std::string(gate) + ".pid");
    hang();
}

Json sample(const Json &request) {
    pass_gate();
    const std::string fault = request["params"].value("fault", "none");
    if (fault == "hang") hang();
    if (fault == "kill") dprintf(STDERR_FILENO, "last words\n"), raise(SIGKILL);
    if (fault == "garbage") return "not an object";
    if (fault != "none") return {{"status", fault}, {"message", "as asked"}};
    if (request["op"] == "count") return {{"status", "ok"}, {"counters", {{"forks_written", 99}}}};
    const double time = request["size"].get<double>() / request["threads"].get<double>();
    return {{"status", "ok"}, {"wall_ns", time}, {"cpu_ns", time}, {"counters", {{"steals", 1}}}};
}

Json answer(const Json &request) {
    if (request["op"] == "describe") return Json::parse(description);
    if (request["op"] == "machine") return {{"cpu_model", "Fake CPU"}, {"usable_cpus", 2}};
    return sample(request);
}

} // namespace

int main(int, char **argv) {
    try {
        return dprintf(3, "%s", answer(Json::parse(argv[1])).dump().c_str()) < 0;
    } catch (const std::exception &) {
        return 1;
    }
}
