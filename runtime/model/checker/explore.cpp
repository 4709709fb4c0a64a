#include "checker/explore.hpp"

#include "checker/execution.hpp"

namespace model {

Execution execution;

namespace {

// An execution with more steps than this is reported as a livelock.
constexpr unsigned most_steps = 100'000;

// Relacy would try every order in which the unused threads can end.
constexpr unsigned most_exhausted_threads = 3;

const model_scenario *current;

void begin_execution() {
    begin_shadows();
    begin_heap();
    begin_system();
    execution.is_running = true;
    execution.is_exhaustive = current->executions == 0;
    execution.barriers_are_fences = true;
    if (execution.is_exhaustive) return;
    unsigned high = rl::rand(1 << 16);
    execution.random.seed(high << 16 | rl::rand(1 << 16));
    execution.random.discard(1);
    execution.mean_burst = 1U << model_choose(6);
    // Two full fences would hide the lack of a heavy barrier.
    execution.barriers_are_fences = heavy_barrier_site.order != MODEL_RELAXED && model_choose(2);
}

template <unsigned threads>
struct Suite : rl::test_suite<Suite<threads>, 1> {
    static constexpr rl::thread_id_t dynamic_thread_count = threads - 1;

    void before() { begin_execution(); }

    void thread(unsigned) {
        current->run();
        end_thread();
    }

    void after() {
        execution.is_running = false;
        end_heap();
        end_shadows();
    }
};

// After a failure, replays that execution to write its history.
template <template <rl::thread_id_t> typename Scheduler, unsigned threads>
void search(rl::test_params &params) {
    rl::ostringstream failed_state, ignored;
    if (rl::run_test<Suite<threads>, Scheduler<threads>>(params, failed_state, false) ==
        rl::test_result_success)
        return;
    params.initial_state = failed_state.str().c_str();
    params.collect_history = true;
    rl::run_test<Suite<threads>, Scheduler<threads>>(params, ignored, true);
}

} // namespace

// Relacy alone would draw a new thread at every step, and so never leave one waiting for long.
void offer_switch() {
    constexpr unsigned steps_per_stall = 128, longest_stall = 32;
    if (execution.is_exhaustive) return rl::ctx().sched();
    unsigned turns = model_choose(steps_per_stall) == 0 ? model_choose(longest_stall)
                                                        : model_choose(execution.mean_burst) == 0;
    while (turns-- > 0) rl::ctx().sched();
}

Exploration explore(const model_scenario &scenario, uint64_t executions) {
    current = &scenario;
    std::ostream nowhere(nullptr);
    rl::ostringstream history;
    rl::test_params params;
    params.output_stream = &history;
    params.progress_stream = &nowhere;
    params.execution_depth_limit = most_steps;
    params.iteration_count = executions;
    params.context_bound = scenario.preemptions;
    if (scenario.executions > 0) {
        search<rl::random_scheduler, most_threads>(params);
    } else {
        params.search_type = rl::sched_bound;
        search<rl::context_bound_scheduler, most_exhausted_threads>(params);
    }
    execution.is_running = false;
    if (params.test_result == rl::test_result_success) return {params.stop_iteration, "", ""};
    return {params.stop_iteration, rl::test_result_str(params.test_result), history.str().c_str()};
}

} // namespace model

unsigned model_choose(unsigned limit) {
    if (limit == 1) return 0;
    return model::execution.is_exhaustive ? rl::rand(limit) : model::execution.random() % limit;
}

void model_fail(const char *claim, const char *function, const char *file, unsigned line) {
    rl::ctx().fail_test(claim, rl::test_result_user_assert_failed, {function, file, line});
    abort(); // Relacy never resumes a failed thread
}
