/* Futures that settle according to several others. */
#ifndef FW_SERVICES_COMBINATION_H
#define FW_SERVICES_COMBINATION_H

#include "services/future.h"

/* As fw_future_any_of, but only a success decides early. It cancels the other inputs, and the value
 * is the winning input itself. */
fw_status fw_future_first_success(fw_future **future, fw_future *const *inputs, size_t count);

#endif
