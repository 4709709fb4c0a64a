/* Calls from the library into its user's code. */
#ifndef FW_BASE_CALLBACK_H
#define FW_BASE_CALLBACK_H

#include <forkwise/detail/position.h>

/* FW_CALLBACK(statement) makes such a call. It hides the position of any C++ code further out,
 * which is not where the callee may fork. */
#define FW_CALLBACK(...)                                        \
    do {                                                        \
        struct fw_record *fw_outer_top_ = fw_this_position.top; \
        fw_this_position.top = NULL;                            \
        __VA_ARGS__;                                            \
        fw_this_position.top = fw_outer_top_;                   \
        FW_REFUSE_UNWINDING();                                  \
    } while (0)

/* An exception that unwound through the library would leave a pool broken, so one that gets this
 * far ends the program, as it does at `noexcept`.
 *
 * It adds no instruction: it names fw_refuse_unwinding in the calling function's unwind table
 * (0x1b is the encoding of a 32-bit relative address). Without such tables nothing unwinds anyway.
 */
#if defined(__GCC_HAVE_DWARF2_CFI_ASM) && !defined(__ARM_EABI__)
#define FW_REFUSE_UNWINDING() __asm__ volatile(".cfi_personality 0x1b, fw_refuse_unwinding")
#else
#define FW_REFUSE_UNWINDING() (void)0
#endif

/* A personality routine, which the unwinder asks what to do with a frame. */
__attribute__((visibility("hidden"))) int fw_refuse_unwinding(void);

#endif
