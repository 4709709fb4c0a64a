#include "machine/threads.hpp"

#include "machine/memory.hpp"
#include "programs/host.h"

#include <boost/context/fiber.hpp>

#include <algorithm>
#include <deque>
#include <queue>
#include <random>
#include <tuple>

namespace sim {

Costs costs;
Thread *self;
Totals counted;
Time horizon;

namespace {

namespace context = boost::context;

// Between misses a thread may run this far ahead of the others, which saves most switches.
constexpr Time slack = 20 * nanosecond;

// Interrupts and preemptions are late by at most this.
constexpr Time tick_period = 2000 * nanosecond;

constexpr Time time_limit = from_ns(20e9);
constexpr size_t usual_stack = size_t(8) << 20;

struct Fiber : Thread {
    context::fiber suspended;
    bool is_neighbour, is_on_core, was_preempted;
    Time on_core_since, awake_since, interrupted;
    uint64_t turn; // the number of its one valid entry in `agenda`
    uint32_t has_ended;
};

struct Turn {
    Time time;
    uint64_t number;
    Fiber *fiber;
    bool operator<(const Turn &other) const {
        return std::tie(time, number) > std::tie(other.time, other.number);
    }
};

struct Sleeper {
    const uint32_t *word;
    Fiber *fiber;
};

// Never destroyed, since that would unwind the fibers' stacks.
auto &fibers = *new std::deque<Fiber>;
Fiber &outside = *new Fiber(); // whoever called run_machine
Fiber *switched_from;

std::priority_queue<Turn> agenda;
uint64_t last_turn;
std::vector<Sleeper> sleepers;  // oldest first
std::vector<Fiber *> occupants; // of each core, or null
std::deque<Fiber *> run_queue;  // waiting for a core; the woken ones come first
std::mt19937_64 random;

Fiber &running() {
    return *static_cast<Fiber *>(self);
}

// --- Whose turn it is ---

void schedule(Fiber &fiber, Time time) {
    agenda.push({time, fiber.turn = ++last_turn, &fiber});
}

Time next_turn() {
    while (!agenda.empty() && agenda.top().number != agenda.top().fiber->turn) agenda.pop();
    return agenda.empty() ? never : agenda.top().time;
}

void set_horizon() {
    horizon = std::min(next_turn() + slack, self->now + tick_period);
}

void switch_to(Fiber &next) {
    switched_from = &running();
    self = &next;
    context::fiber previous = std::move(next.suspended).resume();
    switched_from->suspended = std::move(previous);
}

// Returns at the caller's next turn, which somebody must schedule.
void await_turn() {
    if (next_turn() == never) host_fail("every thread sleeps for ever");
    Turn turn = agenda.top();
    agenda.pop();
    if (turn.time > time_limit) host_fail("the program has not ended after 20 simulated seconds");
    turn.fiber->now = turn.time;
    if (turn.fiber != self) switch_to(*turn.fiber);
    set_horizon();
}

// --- Cores ---

void occupy(Fiber &fiber, int core, Time time) {
    occupants[size_t(core)] = &fiber;
    fiber.core = core;
    fiber.is_on_core = true;
    fiber.on_core_since = time;
}

void leave_core() {
    Fiber &fiber = running();
    if (!fiber.is_neighbour) counted.awake += fiber.now - fiber.on_core_since;
    fiber.is_on_core = false;
    occupants[size_t(fiber.core)] = nullptr;
    if (run_queue.empty()) return;
    Fiber &next = *run_queue.front();
    run_queue.pop_front();
    Time start = std::max(fiber.now, next.now) + from_ns(costs.context_switch);
    occupy(next, fiber.core, start);
    schedule(next, start);
}

// Takes the idle core that is nearest to the thread's last, or else waits for one.
void find_core() {
    Fiber &fiber = running();
    fiber.awake_since = fiber.now;
    int best = -1;
    auto distance = [&](int core) {
        return core == fiber.core ? 0 : miss_between(costs, core, fiber.core);
    };
    for (int core = 0; core < int(occupants.size()); core++)
        if (!occupants[size_t(core)] && (best < 0 || distance(core) < distance(best))) best = core;
    if (best >= 0) return occupy(fiber, best, fiber.now);
    fiber.was_preempted = false;
    auto was_preempted = [](const Fiber *other) { return other->was_preempted; };
    run_queue.insert(std::find_if(run_queue.begin(), run_queue.end(), was_preempted), &fiber);
    await_turn();
}

bool is_due_for_preemption() {
    if (run_queue.empty()) return false;
    const Fiber &fiber = running();
    return fiber.now - fiber.on_core_since >= from_ns(costs.slice) ||
           (!run_queue.front()->was_preempted &&
            fiber.now - fiber.awake_since >= from_ns(costs.wake_lead));
}

void give_up_core() {
    running().was_preempted = true;
    leave_core();
    run_queue.push_back(&running());
    await_turn();
}

// --- Starting and sleeping ---

// Gives a fiber a stack that the caches know, and never takes it back.
struct Stack {
    char *top;
    size_t size;
    context::stack_context allocate() const {
        context::stack_context stack;
        stack.sp = top;
        stack.size = size;
        return stack;
    }
    void deallocate(context::stack_context &) const {}
};

void sleep_on(const uint32_t *word, Time deadline) {
    Fiber &fiber = running();
    leave_core();
    sleepers.push_back({word, &fiber});
    if (deadline < never)
        schedule(fiber, std::max(deadline, fiber.now) + from_ns(costs.wake_delay));
    await_turn();
    auto is_own = [&](const Sleeper &sleeper) { return sleeper.fiber == &fiber; };
    sleepers.erase(std::remove_if(sleepers.begin(), sleepers.end(), is_own), sleepers.end());
    find_core();
}

template <class Routine>
Fiber &create_fiber(size_t stack_size, Time start, Routine routine) {
    Fiber &fiber = fibers.emplace_back();
    fiber.index = int(fibers.size()) - 1;
    fiber.core = fiber.index % int(occupants.size());
    fiber.stack = static_cast<char *>(map_pages(stack_size, Owner::stack, nullptr));
    fiber.stack_size = stack_size;
    // Staggered, so that the stacks do not all compete for the same sets of the real cache.
    Stack place = {fiber.stack + stack_size - size_t(fiber.index % 64) * 320, stack_size};
    fiber.suspended = {std::allocator_arg, place, [routine](context::fiber &&previous) {
                           switched_from->suspended = std::move(previous);
                           set_horizon();
                           find_core();
                           routine();
                           running().has_ended = true;
                           wake_one(&running().has_ended);
                           sleep_on(nullptr, never);
                           return context::fiber();
                       }};
    schedule(fiber, start);
    return fiber;
}

} // namespace

void run_machine(int cores, int neighbours, uint64_t seed, void (*program)(void *), void *arg) {
    occupants.resize(size_t(cores));
    random.seed(seed);
    create_fiber(usual_stack, 0, [=] {
        program(arg);
        switch_to(outside);
    });
    for (int i = 0; i < neighbours; i++) {
        create_fiber(usual_stack, 0, [] {
            for (;;) spend(tick_period);
        }).is_neighbour = true;
    }
    self = &outside;
    await_turn();
}

void synchronise() {
    if (next_turn() >= self->now) return;
    schedule(running(), self->now);
    await_turn();
}

void tick() {
    Fiber &fiber = running();
    counted.spent[in_kernel] += fiber.interrupted;
    fiber.now += std::exchange(fiber.interrupted, 0);
    schedule(fiber, fiber.now);
    await_turn();
    if (is_due_for_preemption()) give_up_core();
}

void spend(Activity activity, Time time) {
    for (Time step; time > 0; time -= step) {
        step = std::min(time, tick_period);
        counted.spent[activity] += step;
        spend(step);
    }
}

Time with_jitter(Time time) {
    double fraction = double(int64_t(random())) * 0x1p-63;
    return time + Time(double(time) * costs.jitter * fraction);
}

Totals read_totals() {
    synchronise();
    Totals totals = counted;
    for (const Fiber *fiber : occupants)
        if (fiber && !fiber->is_neighbour) totals.awake += self->now - fiber->on_core_since;
    return totals;
}

int core_count() {
    return int(occupants.size());
}

int start_thread(size_t stack_size, void *(*routine)(void *), void *arg) {
    if (fibers.size() == most_threads) return -1;
    synchronise();
    Time start = self->now + from_ns(costs.wake_delay);
    int index = create_fiber(std::max(stack_size, usual_stack), start, [=] { routine(arg); }).index;
    set_horizon();
    spend(in_kernel, from_ns(costs.wake_call));
    return index;
}

void join_thread(int index) {
    const uint32_t &has_ended = fibers[size_t(index)].has_ended;
    while (!has_ended) wait_on(&has_ended, false, never);
}

void wait_on(const uint32_t *word, uint32_t expected, Time deadline) {
    spend(in_kernel, from_ns(costs.sleep_call));
    synchronise();
    if (*word == expected) sleep_on(word, deadline);
}

void wake_one(const uint32_t *word) {
    synchronise();
    auto found = std::find_if(sleepers.begin(), sleepers.end(),
                              [&](const Sleeper &sleeper) { return sleeper.word == word; });
    if (found == sleepers.end()) return spend(in_kernel, from_ns(costs.yield));
    // Most of a wake's cost is that of rousing an idle core. Without one, the thread is only
    // queued.
    bool rouses = std::count(occupants.begin(), occupants.end(), nullptr) > 0;
    schedule(*found->fiber,
             self->now + with_jitter(from_ns(rouses ? costs.wake_delay : costs.sleep_call)));
    sleepers.erase(found);
    counted.wakes++;
    set_horizon();
    spend(in_kernel, from_ns(rouses ? costs.wake_call : costs.sleep_call));
}

void yield() {
    spend(in_kernel, from_ns(costs.yield));
    synchronise();
    if (!run_queue.empty()) give_up_core();
}

void interrupt_others() {
    synchronise();
    int others = 0;
    for (Fiber *other : occupants) {
        if (!other || other == self || other->is_neighbour) continue;
        other->interrupted += from_ns(costs.interrupt);
        others++;
    }
    counted.barriers++;
    spend(in_kernel,
          from_ns(others ? costs.barrier + (others - 1) * costs.barrier_each : costs.yield));
}

} // namespace sim
