/* The yardstick for loops, an ideal OpenMP: threads that never sleep take equal shares, and report
 * their arrival up a tree. */
#include "programs/runner.h"

#include "base/memory.h"
#include "base/system.h"

enum { FAN_IN = 4 };

typedef struct member {
    _Alignas(FW_CACHE_LINE) FW_ATOMIC(uint64_t) finished; /* its last loop, and its subtree's */
} member;

static struct {
    _Alignas(FW_CACHE_LINE) member *members;
    size_t size;
} team;

/* On one line, so that the look that finds a new loop also fetches it. */
static struct {
    _Alignas(FW_CACHE_LINE) FW_ATOMIC(uint64_t) number;
    size_t indices;
    double ns;
} posted;

static void await_loop(FW_ATOMIC(uint64_t) * counter, uint64_t number) {
    while (fw_load(counter, FW_ACQUIRE) != number) fw_pause(1);
}

static void take_part(size_t index, uint64_t number) {
    size_t begin = posted.indices * index / team.size;
    size_t end = posted.indices * (index + 1) / team.size;
    host_work((double)(end - begin) * posted.ns);
    size_t first_child = FAN_IN * index + 1;
    for (size_t child = first_child; child < first_child + FAN_IN && child < team.size; child++)
        await_loop(&team.members[child].finished, number);
    fw_store(&team.members[index].finished, number, FW_RELEASE);
}

static void *serve(void *self) {
    for (uint64_t number = 1;; number++) {
        await_loop(&posted.number, number);
        take_part((size_t)((member *)self - team.members), number);
    }
    return NULL;
}

static void start(const sim_trial *trial) {
    team.size = (size_t)trial->threads;
    team.members = fw_allocate_lines(team.size * sizeof(member));
    if (!team.members) host_fail("out of memory");
    for (size_t i = 1; i < team.size; i++) host_start_thread(serve, &team.members[i]);
}

static void loop(size_t indices, double ns) {
    uint64_t number = fw_load(&posted.number, FW_RELAXED) + 1;
    posted.indices = indices;
    posted.ns = ns;
    fw_store(&posted.number, number, FW_RELEASE);
    take_part(0, number);
}

const runner team_runner = {.start = start, .loop = loop};
