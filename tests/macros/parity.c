#include "parity.h"

/* accepted.c has a task of the same name. */
FW_TASK(int, none) {
    return 0;
}

FW_DEFINE_TASK(bool, is_odd, (unsigned, n)) {
    return n > 0 && FW_CALL(is_even, n - 1);
}

FW_DEFINE_VOID_TASK(set, (int *, target), (int, value)) {
    *target = value + FW_CALL(none);
}
