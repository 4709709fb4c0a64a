/* Reporting the failures that nobody observed. */
#ifndef FW_SERVICES_FAILURE_H
#define FW_SERVICES_FAILURE_H

#include <forkwise/options.h>

/* With no handler, writes a line to standard error, at a limited rate. */
void fw_report_to(void (*on_error)(void *context, int error), void *context, int error);

/* To the pool's handler. */
void fw_report_failure(fw_pool *pool, int error);

#endif
