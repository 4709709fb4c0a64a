#include "common/peer.hpp"
#include "tbb/idioms.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_scheduler_observer.h>
#include <oneapi/tbb/version.h>

namespace forkwise::runner {
namespace {

/// Workers leave the arena whenever they sleep. One that returns to its old slot makes no system
/// call, so pinning costs oneTBB no more than it costs the others.
class Pinner : public tbb::task_scheduler_observer {
public:
    Pinner(tbb::task_arena &arena, Placement &placement)
        : task_scheduler_observer(arena), placement_(placement) {
        observe(true);
    }
    ~Pinner() override { observe(false); }

    void on_scheduler_entry(bool) override {
        thread_local int seat = -1;
        int slot = tbb::this_task_arena::current_thread_index();
        if (std::exchange(seat, slot) != slot) placement_.take_seat(slot);
    }

private:
    Placement &placement_;
};

class Tbb : public Runtime {
public:
    std::string version() const override { return std::string("oneTBB ") + TBB_runtime_version(); }
    Strings schedulers() const override {
        return {"tbb", "tbb-invoke", "tbb-static", "tbb-affinity"};
    }

    Builds builds() const override { return {{"module", {"-include", "forkwise/stand_in/tbb.h"}}}; }

    fw_workload select(Request &request) override {
        fw_workload workload = Runtime::select(request);
        if (request.scheduler != "tbb-invoke") return workload;
        if (request.is_users_code || (request.workload != "fib" && request.workload != "sum"))
            throw unsupported("tbb-invoke has only fib and sum");
        workload.run = request.workload == "fib" ? fib_by_invoke : sum_by_invoke;
        return workload;
    }

    void host(Trial &trial, Placement &placement, const std::function<void()> &body) override {
        refuse_executor_parameters(trial);
        choose_schedule(trial);
        unsigned caller_seats = trial.workload.style == FW_FORK_JOIN ? 1 : 0;
        unsigned workers = trial.threads - caller_seats;
        // The arena alone never gets more threads than there are cores.
        tbb::global_control limit(tbb::global_control::max_allowed_parallelism, workers + 1);
        tbb::global_control stack(tbb::global_control::thread_stack_size, peer_stack_bytes);
        tbb::task_arena arena(int(trial.threads), caller_seats);
        Pinner pinner(arena, placement);
        tbb::task_group_context context(tbb::task_group_context::isolated);
        current_arena = &arena;
        current_context = &context;
        on_every_thread(workers, [&](const auto &task) { arena.enqueue(task); }, [](unsigned) {});
        if (caller_seats == 1)
            arena.execute(body);
        else
            body();
    }
};

} // namespace
} // namespace forkwise::runner

int main(int argc, char **argv) {
    forkwise::runner::Tbb runtime;
    return serve_peer(argc, argv, runtime);
}
