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
