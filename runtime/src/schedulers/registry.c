/* The one list of schedulers. The harness, the tests, the model checker and the simulator all
 * enumerate it through fw_scheduler_name. */
#include "schedulers/scheduler.h"

#define SCHEDULERS(X)                     \
    X(FW_CENTRAL, fw_central_scheduler)   \
    X(FW_STEAL, fw_steal_scheduler)       \
    X(FW_FIFO, fw_fifo_scheduler)         \
    X(FW_ADAPTIVE, fw_adaptive_scheduler) \
    X(FW_CHASE_LEV, fw_chase_lev_scheduler)

#define DECLARE(value, table) extern const fw_scheduler_table table;
SCHEDULERS(DECLARE)

#define ENTRY(value, table) [value] = &(table),
static const fw_scheduler_table *const tables[] = {SCHEDULERS(ENTRY)};

const fw_scheduler_table *fw_scheduler_table_of(fw_scheduler scheduler) {
    return (size_t)scheduler < sizeof tables / sizeof(fw_scheduler_table *) ? tables[scheduler]
                                                                            : NULL;
}

const char *fw_scheduler_name(fw_scheduler scheduler) {
    const fw_scheduler_table *table = fw_scheduler_table_of(scheduler);
    return table ? table->name : NULL;
}

const char *fw_scheduler_summary(fw_scheduler scheduler) {
    const fw_scheduler_table *table = fw_scheduler_table_of(scheduler);
    return table ? table->summary : NULL;
}
