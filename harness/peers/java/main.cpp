#include "common/peer.hpp"
#include "java/jvm.hpp"

namespace forkwise::runner {
namespace {

/// These have no Java version.
bool is_left_out(const std::string &name) {
    const Strings names = {"late-wide", "comb",   "sleepers", "tak",   "integrate",
                           "stencil",   "matvec", "skewed",   "nested"};
    return ranges::contains(names, name);
}

class Java : public Runtime {
public:
    std::string version() const override { return PEER_VERSION; }
    Strings schedulers() const override { return {"java-forkjoin", "java-async", "java-executor"}; }
    double warm_up_ms() const override { return 600; }

    std::vector<const fw_workload *> offered() const override {
        std::vector<const fw_workload *> all = Runtime::offered();
        std::erase_if(all, [](const fw_workload *each) { return is_left_out(each->name); });
        return all;
    }

    fw_workload select(Request &request) override {
        fw_workload workload = Runtime::select(request);
        if (is_left_out(request.workload))
            throw unsupported(request.workload + " has no Java version");
        if (request.scheduler == "java-executor" && workload.style == FW_FORK_JOIN)
            throw unsupported("ThreadPoolExecutor has no fork and join; see sum-futures");
        if (request.scheduler != "java-executor" && request.workload == "timers")
            throw unsupported("ForkJoinPool has no timers; java-executor has");
        use_java_steps(workload);
        return workload;
    }

    void host(Trial &trial, Placement &placement, const std::function<void()> &body) override {
        refuse_policies(trial);
        if (trial.request.scheduler != "java-executor") refuse_executor_parameters(trial);
        host_in_jvm(trial, placement, body);
    }
};

} // namespace
} // namespace forkwise::runner

int main(int argc, char **argv) {
    forkwise::runner::Java runtime;
    return serve_peer(argc, argv, runtime);
}
