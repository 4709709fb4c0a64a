// Gives each address that the checked code uses a Relacy variable, and each atomic a Relacy atomic,
// whose loads may return any value that the memory model allows. Memory holds the newest value.
#include "checker/execution.hpp"
#include "seam/implement.hpp"

#include <forkwise/time.h>

namespace model {
namespace {

using Atomic = rl::atomic<uint64_t>;

struct Shadow {
    const char *address;
    rl::var_data *accesses;
    const void *last_write; // an instruction, for the report
    Atomic *atomic;
    uint64_t stored_at; // the newest store: its step, its thread, and whether it was seq_cst
    unsigned stored_by;
    bool is_seq_cst;
    alignas(Atomic) char room[sizeof(Atomic)];
};

constexpr size_t table_size = 1 << 14;
std::array<Shadow *, table_size> table;
std::array<Shadow, table_size / 2> shadows;
size_t shadow_count;

uint64_t step;
std::array<uint64_t, most_threads> fenced_at;

Shadow &shadow_of(const void *address) {
    size_t slot = reinterpret_cast<uintptr_t>(address) * 0x9e3779b97f4a7c15 >> 40;
    for (; table[slot % table_size]; slot++)
        if (table[slot % table_size]->address == address) return *table[slot % table_size];
    RL_ASSERT(shadow_count < shadows.size());
    Shadow &shadow = shadows[shadow_count++];
    shadow.address = static_cast<const char *>(address);
    shadow.accesses = rl::ctx().var_ctor();
    shadow.last_write = nullptr;
    shadow.atomic = nullptr;
    return *(table[slot % table_size] = &shadow);
}

void check_access(Shadow &shadow, bool is_write, const void *code) {
    rl::context &context = rl::ctx();
    bool is_ordered = is_write ? shadow.accesses->store(*context.threadx_)
                               : shadow.accesses->load(*context.threadx_);
    if (!is_ordered || is_freed(shadow.address)) {
        static char text[128];
        snprintf(text, sizeof text, "%s of %p by the code at %p, last written at %p",
                 is_write ? "write" : "read", shadow.address, code, shadow.last_write);
        context.fail_test(
            text, is_ordered ? rl::test_result_access_to_freed_memory : rl::test_result_data_race,
            RL_INFO);
    }
    if (is_write) shadow.last_write = code;
}

rl::memory_order relacy_order(model_order order) {
    constexpr std::array orders = {rl::mo_relaxed, rl::mo_acquire, rl::mo_release, rl::mo_acq_rel,
                                   rl::mo_seq_cst};
    return orders[order];
}

// One indivisible step on an atomic.
class Access {
public:
    Access(model_site *site, void *address, size_t size, const void *code)
        : site_(site), address_(address), size_(size), shadow_(shadow_of(address)) {
        offer_switch();
        rl::ctx().disable_preemption();
        site->is_reached = true;
        check_access(shadow_, false, code); // against its plain initialisation, and its freeing
        if (!shadow_.atomic || shadow_.atomic->debug_value() != newest()) initialise();
    }
    ~Access() { rl::ctx().enable_preemption(); }

    uint64_t newest() const { return word_at(address_, size_); }

    uint64_t load() const {
        if (!is_fenced_to_newest()) return shadow_.atomic->load(order(), place_of(site_));
        return load_newest(site_->order);
    }

    // A swap that cannot succeed is Relacy's only such load.
    uint64_t load_newest(model_order order) const {
        uint64_t value = ~newest();
        rl::memory_order both = relacy_order(order);
        shadow_.atomic->compare_exchange_strong(value, 0, both, place_of(site_));
        return value;
    }

    void store(uint64_t value) {
        shadow_.atomic->store(write_through(value), order(), place_of(site_));
    }

    uint64_t exchange(uint64_t value) {
        return shadow_.atomic->exchange(write_through(value), order(), place_of(site_));
    }

private:
    rl::memory_order order() const { return relacy_order(site_->order); }

    // The initial value fills the whole history, so that no thread can read from before it.
    void initialise() {
        if (shadow_.atomic) shadow_.atomic->~Atomic();
        shadow_.atomic = new (shadow_.room) Atomic;
        for (size_t i = 0; i < rl::atomic_history_size; i++)
            shadow_.atomic->store(newest(), rl::mo_relaxed, {"initial value", "", 0});
        shadow_.stored_at = UINT64_MAX;
        shadow_.stored_by = 0;
    }

    // C11 orders seq_cst accesses with seq_cst fences, whereas Relacy orders each kind on its own.
    bool is_fenced_to_newest() const {
        return (shadow_.stored_at < fenced_at[rl::thread_index()] && shadow_.is_seq_cst) ||
               (shadow_.stored_at < fenced_at[shadow_.stored_by] && site_->order == MODEL_SEQ_CST);
    }

    uint64_t write_through(uint64_t value) {
        memcpy(address_, &value, size_);
        shadow_.stored_at = ++step;
        shadow_.stored_by = rl::thread_index();
        shadow_.is_seq_cst = site_->order == MODEL_SEQ_CST;
        return newest();
    }

    model_site *site_;
    void *address_;
    size_t size_;
    Shadow &shadow_;
};

} // namespace

void begin_shadows() {
    if (shadow_count > 0) table.fill(nullptr);
    shadow_count = 0;
    step = 0;
    fenced_at.fill(0);
}

void end_shadows() {
    for (size_t i = 0; i < shadow_count; i++) {
        rl::ctx().var_dtor(shadows[i].accesses);
        if (shadows[i].atomic) shadows[i].atomic->~Atomic();
    }
}

// Accesses meet where they share a first byte, or one that lies a multiple of four after it.
void touch(const void *address, size_t size, bool is_write, const void *code) {
    if (!execution.is_running) return;
    for (size_t offset = 0; offset < size; offset += 4)
        check_access(shadow_of(static_cast<const char *>(address) + offset), is_write, code);
}

void touch_for_free(const void *block, size_t size, const void *code) {
    const char *begin = static_cast<const char *>(block);
    for (size_t i = 0; i < shadow_count; i++)
        if (shadows[i].address >= begin && shadows[i].address < begin + size)
            check_access(shadows[i], true, code);
}

} // namespace model

using namespace model;

uint64_t model_access(model_site *site, void *atomic, size_t size, uint64_t operand) {
    Access access(site, atomic, size, __builtin_return_address(0));
    if (site->operation == MODEL_LOAD) return access.load();
    if (site->operation != MODEL_STORE)
        return access.exchange(modified(site->operation, access.newest(), operand));
    access.store(operand);
    return 0;
}

bool model_compare_exchange(model_site *site, void *atomic, size_t size, void *expected,
                            uint64_t desired, model_order failure_order) {
    Access access(site, atomic, size, __builtin_return_address(0));
    if (access.newest() == word_at(expected, size)) {
        access.exchange(desired);
        return true;
    }
    uint64_t found = access.load_newest(failure_order);
    memcpy(expected, &found, size);
    return false;
}

void model_fence(model_site *site) {
    site->is_reached = true;
    if (site->order == MODEL_RELAXED) return;
    if (site->operation == MODEL_LIGHT_BARRIER && !execution.barriers_are_fences) return;
    offer_switch();
    rl::preemption_disabler indivisible(rl::ctx());
    if (site->operation == MODEL_HEAVY_BARRIER && !execution.barriers_are_fences)
        rl::systemwide_fence(place_of(site));
    rl::atomic_thread_fence(rl::mo_seq_cst, place_of(site));
    fenced_at[rl::thread_index()] = ++step;
}

void model_prefetch(const void *, bool) {}

uint64_t model_counter() {
    return uint64_t(fw_now());
}

MODEL_DEFINE_PLAIN_ACCESSES(touch)
