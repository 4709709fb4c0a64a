/* With FW_CHECKED defined, each task keeps a ledger of its handles, and a misuse is reported on
 * stderr and aborts. Without it these hooks are nothing. */
#ifndef FORKWISE_DETAIL_LEDGER_H
#define FORKWISE_DETAIL_LEDGER_H

#include <forkwise/detail/fork.h>

typedef struct fw_ticket {
    uint64_t ledger, fork;
} fw_ticket;

FW_API fw_ticket fw_ledger_fork(struct fw_ledger **ledger);
FW_API void fw_ledger_join(struct fw_ledger *ledger, fw_ticket ticket, const char *task);
FW_API void fw_ledger_join_all(struct fw_ledger *ledger);
FW_API void fw_ledger_close(struct fw_ledger *ledger, const char *task);

#ifdef FW_CHECKED
#define FW_IF_CHECKED_(...) __VA_ARGS__
#else
#define FW_IF_CHECKED_(...)
#endif

#endif
