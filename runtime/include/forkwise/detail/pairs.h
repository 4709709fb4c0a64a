/* Preprocessor helpers for a task's name and its list of (type, name) pairs. */
#ifndef FORKWISE_DETAIL_PAIRS_H
#define FORKWISE_DETAIL_PAIRS_H

#include <forkwise/detail/type_checks.h>

#define FW_PASTE_(a, b) FW_PASTE_NOW_(a, b)
#define FW_PASTE_NOW_(a, b) a##b
#define FW_NAME_(...) FW_FIRST_(__VA_ARGS__, ~)
#define FW_FIRST_(first, ...) first
#define FW_TENTH_(a, b, c, d, e, f, g, h, i, tenth, ...) tenth

/* FW_EACH_(apply, name, pair...) is `apply pair` for each pair. The name rides along because C11
 * has no empty argument list for a macro. */
#define FW_EACH_(apply, ...) \
    FW_PASTE_(FW_EACH_, FW_TENTH_(__VA_ARGS__, 8, 7, 6, 5, 4, 3, 2, 1, 0, ~))(apply, __VA_ARGS__)
#define FW_EACH_0(apply, name)
#define FW_EACH_1(apply, name, pair) apply pair
#define FW_EACH_2(apply, name, pair, ...) apply pair FW_EACH_1(apply, name, __VA_ARGS__)
#define FW_EACH_3(apply, name, pair, ...) apply pair FW_EACH_2(apply, name, __VA_ARGS__)
#define FW_EACH_4(apply, name, pair, ...) apply pair FW_EACH_3(apply, name, __VA_ARGS__)
#define FW_EACH_5(apply, name, pair, ...) apply pair FW_EACH_4(apply, name, __VA_ARGS__)
#define FW_EACH_6(apply, name, pair, ...) apply pair FW_EACH_5(apply, name, __VA_ARGS__)
#define FW_EACH_7(apply, name, pair, ...) apply pair FW_EACH_6(apply, name, __VA_ARGS__)
#define FW_EACH_8(apply, name, pair, ...) apply pair FW_EACH_7(apply, name, __VA_ARGS__)

/* FW_NUMBERED_(apply, extra, name, pair...) is apply(extra, number, pair) for each pair, from 1. */
#define FW_NUMBERED_(apply, extra, ...)                                           \
    FW_PASTE_(FW_NUMBERED_, FW_TENTH_(__VA_ARGS__, 8, 7, 6, 5, 4, 3, 2, 1, 0, ~)) \
    (apply, extra, __VA_ARGS__)
#define FW_NUMBERED_0(f, x, name)
#define FW_NUMBERED_1(f, x, name, p1) f(x, 1, p1)
#define FW_NUMBERED_2(f, x, name, p1, p2) FW_NUMBERED_1(f, x, name, p1) f(x, 2, p2)
#define FW_NUMBERED_3(f, x, name, p1, p2, p3) FW_NUMBERED_2(f, x, name, p1, p2) f(x, 3, p3)
#define FW_NUMBERED_4(f, x, name, p1, p2, p3, p4) FW_NUMBERED_3(f, x, name, p1, p2, p3) f(x, 4, p4)
#define FW_NUMBERED_5(f, x, name, p1, p2, p3, p4, p5) \
    FW_NUMBERED_4(f, x, name, p1, p2, p3, p4) f(x, 5, p5)
#define FW_NUMBERED_6(f, x, name, p1, p2, p3, p4, p5, p6) \
    FW_NUMBERED_5(f, x, name, p1, p2, p3, p4, p5) f(x, 6, p6)
#define FW_NUMBERED_7(f, x, name, p1, p2, p3, p4, p5, p6, p7) \
    FW_NUMBERED_6(f, x, name, p1, p2, p3, p4, p5, p6) f(x, 7, p7)
#define FW_NUMBERED_8(f, x, name, p1, p2, p3, p4, p5, p6, p7, p8) \
    FW_NUMBERED_7(f, x, name, p1, p2, p3, p4, p5, p6, p7) f(x, 8, p8)

/* Each list ends in a comma, so every generated function takes one more argument after the task's.
 */
#define FW_PARAMETERS_(...) FW_EACH_(FW_PARAMETER_, __VA_ARGS__)
/* NOLINTNEXTLINE(bugprone-macro-parentheses): a declaration */
#define FW_PARAMETER_(type, name) FW_PARAMETER_TYPE_(type) name,
#define FW_OWN_PARAMETERS_(...) \
    FW_EACH_(FW_OWN_PARAMETER_, __VA_ARGS__) /* as the user wrote them */
#define FW_OWN_PARAMETER_(type, name) type name,
#define FW_ARGUMENTS_(...) FW_EACH_(FW_ARGUMENT_, __VA_ARGS__)
#define FW_ARGUMENT_(type, name) name,
#define FW_LOADS_(...) FW_EACH_(FW_LOAD_, __VA_ARGS__)
#define FW_LOAD_(type, name) fw_args_->name,
#define FW_STORES_(...) FW_EACH_(FW_STORE_, __VA_ARGS__)
/* The barrier keeps the stores apart: gathered into one vector store, they reach the join later. */
#define FW_STORE_(type, name)                                                             \
    __builtin_memcpy(fw_record_->payload + offsetof(fw_layout_, name), FW_ADDRESS_(name), \
                     sizeof(FW_ARGUMENT_TYPE_(type)));                                    \
    __atomic_signal_fence(__ATOMIC_SEQ_CST);

/* A struct cannot be empty. */
#define FW_FIELDS_(...) \
    FW_EACH_(FW_FIELD_, __VA_ARGS__) FW_TENTH_(__VA_ARGS__, , , , , , , , , char fw_none_;, ~)
/* NOLINTNEXTLINE(bugprone-macro-parentheses): a declaration */
#define FW_FIELD_(type, name) FW_ARGUMENT_TYPE_(type) name;

#endif
