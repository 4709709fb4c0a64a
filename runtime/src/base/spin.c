/* The kernel runs a thread that wakes from sleep ahead of a busy one, but a thread that has yielded
 * to a busy one, or has spun for long beside it, waits out its time slice. So a spin is brief, and
 * never yields, if spinning has not paid lately or if its CPU is contended. */
#include "base/spin.h"

#include "base/cpu_count.h"

#define BRIEF_SPIN (FW_MICROSECOND / 2)

/* By now the thread that we wait for may be waiting for our CPU. */
#define YIELD_EVERY (4 * FW_MICROSECOND)

/* A yield that takes longer than this has run another thread. */
#define LONE_YIELD (2 * FW_MICROSECOND)

/* One that takes longer than this has given a busy thread a time slice. The CPU then counts as
 * contended for so long that finding out again delays few tasks. */
#define TIME_SLICE FW_MILLISECOND
#define FIRST_CONTENTION FW_SECOND
#define LONGEST_CONTENTION (8 * FW_SECOND)

/* Each look pulls a cache line away from its writer, so the looks thin out. */
enum { LONGEST_PAUSE = 8, ROUNDS_EACH = 16 };

/* After many long waits it takes several short ones to spin again. One proves little: a thread that
 * woke late finds its next work soon, and a full spin would make it late once more. */
enum { LONG_WAITS_TO_GIVE_UP = 2, MOST_LONG_WAITS = 6 };

enum { EVERY_CPU = -1 };

static FW_THREAD_LOCAL struct {
    fw_instant pays_until; /* for the last spin, if it ended in sleep; or 0 */
    bool has_spun;
    bool may_yield;      /* the last wait was short */
    unsigned long_waits; /* lately */
    bool shares_cpu;     /* the last yield ran a thread that soon waited too, and needs this CPU */
    int contended_cpu;
    fw_instant contended_until;
    fw_duration contended_for;
} history;

/* The kernel may soon move the thread to a free CPU, so at first only this one is suspect. */
static void note_contention(fw_instant now) {
    bool is_again = now - history.contended_until < history.contended_for;
    history.contended_cpu = is_again ? EVERY_CPU : fw_current_cpu();
    history.contended_for = is_again ? 2 * history.contended_for : FIRST_CONTENTION;
    if (history.contended_for > LONGEST_CONTENTION) history.contended_for = LONGEST_CONTENTION;
    history.contended_until = fw_deadline(history.contended_for);
}

static bool is_contended(fw_instant now) {
    return now < history.contended_until &&
           (history.contended_cpu == EVERY_CPU || history.contended_cpu == fw_current_cpu());
}

static void note_wait(bool is_long) {
    unsigned count = history.long_waits;
    if (is_long)
        history.long_waits += count < MOST_LONG_WAITS;
    else
        history.long_waits = count > LONG_WAITS_TO_GIVE_UP ? count - 1 : 0;
}

static void begin(fw_spin *spin, fw_instant now) {
    if (history.has_spun && !history.pays_until) note_wait(false);
    history.may_yield = history.has_spun && history.long_waits == 0;
    history.has_spun = true;
    history.pays_until = 0;
    spin->started = spin->yielded = now;
    spin->is_brief = history.long_waits >= LONG_WAITS_TO_GIVE_UP || is_contended(now);
}

static void yield(fw_spin *spin, fw_instant before) {
    fw_yield();
    spin->yielded = fw_now();
    fw_duration took = spin->yielded - before;
    history.shares_cpu = took > LONE_YIELD && took < FW_DEFAULT_SPIN;
    if (took > TIME_SLICE) note_contention(spin->yielded);
}

bool fw_spin_within(fw_spin *spin, fw_duration limit) {
    fw_instant now = fw_now();
    if (spin->rounds++ == 0) begin(spin, now);
    spin->elapsed = now - spin->started;
    if (spin->elapsed >= (spin->is_brief && BRIEF_SPIN < limit ? BRIEF_SPIN : limit)) {
        history.pays_until = spin->started + limit;
        return false;
    }
    if (history.may_yield && !spin->is_brief &&
        (history.shares_cpu || now - spin->yielded >= YIELD_EVERY))
        yield(spin, now);
    else
        fw_pause(spin->rounds < LONGEST_PAUSE * ROUNDS_EACH ? 1 + spin->rounds / ROUNDS_EACH
                                                            : LONGEST_PAUSE);
    return true;
}

void fw_spin_note_wake(void) {
    if (history.pays_until) note_wait(fw_now() >= history.pays_until);
}

/* A real-time thread yields only to its equals, so in the end it must sleep. */
void fw_await_holder(unsigned round) {
    enum { ROUNDS_OF_PAUSES = 64, ROUNDS_OF_YIELDS = 64 };
    static FW_ATOMIC(uint32_t) never_woken;
    if (round < ROUNDS_OF_PAUSES)
        fw_pause(2);
    else if (round < ROUNDS_OF_PAUSES + ROUNDS_OF_YIELDS)
        fw_yield();
    else
        fw_futex_wait(&never_woken, 0, fw_deadline(FW_DEFAULT_SPIN));
}
