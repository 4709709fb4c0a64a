/* Calls from the library into its user's code. */
#ifndef FW_BASE_CALLBACK_H
#define FW_BASE_CALLBACK_H

/* FW_CALLBACK(statement) makes such a call. An exception that unwound through the library would
 * leave a pool broken, so one that gets this far ends the program, as it does at `noexcept`.
 *
 * It adds no instruction: it names fw_refuse_unwinding in the calling function's unwind table
 * (0x1b is the encoding of a 32-bit relative address). Coming last, it also rules out a tail call,
 * which would take that function off the stack. Without such tables nothing unwinds anyway. */
#if defined(__GCC_HAVE_DWARF2_CFI_ASM) && !defined(__ARM_EABI__)
#define FW_CALLBACK(...)                                                \
    do {                                                                \
        __VA_ARGS__;                                                    \
        __asm__ volatile(".cfi_personality 0x1b, fw_refuse_unwinding"); \
    } while (0)
#else
#define FW_CALLBACK(...) \
    do {                 \
        __VA_ARGS__;     \
    } while (0)
#endif

/* A personality routine, which the unwinder asks what to do with a frame. */
__attribute__((visibility("hidden"))) int fw_refuse_unwinding(void);

#endif
