/* Declared tasks: is_even is defined in accepted.c, and the others in parity.c. */
#ifndef PARITY_H
#define PARITY_H

#include <forkwise.h>

FW_DECLARE_TASK(bool, is_even, (unsigned, n));
FW_DECLARE_TASK(bool, is_odd, (unsigned, n));
FW_DECLARE_VOID_TASK(set, (int *, target), (int, value));

#endif
