/* Reads a task's signature. The generated code repeats each part of it many times, and a compiler
 * would repeat any mistake as often. So its form is checked first, each type is written once, in a
 * typedef, and the generated code gets those typedefs and parameter names of its own. */
#ifndef FORKWISE_DETAIL_SIGNATURE_H
#define FORKWISE_DETAIL_SIGNATURE_H

#include <forkwise/detail/pairs.h>

/* gcc then leaves these macros out of its messages. */
#pragma GCC system_header

/* --- The form --- */

/* The variable arguments are the task's name and its pairs. */
#define FW_CHECK_FORM_(KIND, ...) FW_REPORT_(FW_MISTAKES_(KIND, __VA_ARGS__) FW_NONE_, ~)
#define FW_REPORT_(...) FW_REPORT_FIRST_(__VA_ARGS__)
#define FW_REPORT_FIRST_(first, ...) FW_MISTAKE_##first

#define FW_MISTAKE_FW_NONE_
#define FW_MISTAKE_FW_VALUE_ \
    FW_STOP_("write a task as FW_TASK(result type, name, (type, name), ...)")
#define FW_MISTAKE_FW_VOID_ FW_STOP_("write this task as FW_VOID_TASK(name, (type, name), ...)")
#define FW_MISTAKE_FW_COUNT_ FW_STOP_("a task has at most 8 parameters: put some in a struct")
#define FW_MISTAKE_FW_GAP_ FW_STOP_("a comma is missing between two parameters of a task")
#define FW_MISTAKE_FW_SINGLE_ FW_STOP_("write each parameter of a task with a comma: (int, n)")
#define FW_MISTAKE_FW_TRIPLE_ FW_STOP_("a parameter of a task has one comma: use a typedef")
#define FW_MISTAKE_FW_WORD_ FW_STOP_("put only a parameter's name after its comma: (int *, p)")

/* Nothing after such a mistake can be read, and only a missing file stops a compiler at once. */
#define FW_STOP_(message) \
    FW_PRAGMA_(GCC error message) _Pragma("GCC dependency \"stopping at the mistake above\"")

/* Each test gives the name of a mistake and a comma, or nothing. Good pairs fill the list. */
#define FW_MISTAKES_(KIND, ...)                                                                    \
    FW_IN_LIST_(KIND, __VA_ARGS__, (~, a), (~, a), (~, a), (~, a), (~, a), (~, a), (~, a), (~, a), \
                ~, ~)                                                                              \
    FW_IF_(FW_IS_LIST_(FW_TENTH_(__VA_ARGS__, ~, ~, ~, ~, ~, ~, ~, ~, ~, ~)), FW_FOUND_, FW_DROP_) \
    (FW_COUNT_, ~)
#define FW_IN_LIST_(KIND, name, a, b, c, d, e, f, g, h, ...)                                \
    FW_IF_(FW_IS_LIST_(name), FW_FOUND_, FW_IN_NAME_)(KIND, name) FW_IN_PAIR_(KIND, a)      \
        FW_IN_PAIR_(KIND, b) FW_IN_PAIR_(KIND, c) FW_IN_PAIR_(KIND, d) FW_IN_PAIR_(KIND, e) \
            FW_IN_PAIR_(KIND, f) FW_IN_PAIR_(KIND, g) FW_IN_PAIR_(KIND, h)
#define FW_IN_NAME_(KIND, name) FW_IF_(FW_IS_WORD_(name), FW_DROP_, FW_FOUND_)(KIND, ~)
#define FW_IN_PAIR_(KIND, pair) FW_IF_(FW_IS_LIST_(pair), FW_IN_LISTED_, FW_FOUND_)(KIND, pair)
#define FW_IN_LISTED_(KIND, pair) \
    FW_IF_(FW_IS_LIST_(FW_DROP_ pair), FW_FOUND_, FW_IN_ITEMS_)(FW_GAP_, pair)
#define FW_IN_ITEMS_(gap, pair) FW_BY_COUNT_ pair
#define FW_BY_COUNT_(...) \
    FW_PASTE_(FW_IN_ITEMS_, FW_TENTH_(__VA_ARGS__, 3, 3, 3, 3, 3, 3, 3, 2, 1, ~))(__VA_ARGS__)
#define FW_IN_ITEMS_1(...) FW_SINGLE_,
#define FW_IN_ITEMS_2(type, name) FW_IF_(FW_IS_WORD_(name), FW_DROP_, FW_FOUND_)(FW_WORD_, ~)
#define FW_IN_ITEMS_3(...) FW_TRIPLE_,
#define FW_FOUND_(mistake, ...) mistake,
#define FW_DROP_(...)

/* Each is 1 or 0. Only a word takes a paste at both ends; a probe that stays alone is a comma. */
#define FW_IS_LIST_(text) FW_SECOND_(FW_LIST_PROBE_ text, 0, ~)
#define FW_LIST_PROBE_(...) ~, 1,
#define FW_IS_WORD_(text) FW_SECOND_(FW_WORD_PROBE_##text##FW_WORD_PROBE_, 1, ~)
#define FW_WORD_PROBE_ , 0,
#define FW_WORD_PROBE_FW_WORD_PROBE_ , 0, /* no text at all */
#define FW_SECOND_(...) FW_SECOND_NOW_(__VA_ARGS__)
#define FW_SECOND_NOW_(first, second, ...) second
#define FW_IF_(bit, then, otherwise) FW_PASTE_(FW_IF_, bit)(then, otherwise)
#define FW_IF_1(then, otherwise) then
#define FW_IF_0(then, otherwise) otherwise

/* --- The types. Their names are PREFIX0 for the result, and PREFIX1 onwards. --- */

#ifdef __cplusplus
extern "C++" {
namespace fw_detail {

/* A typedef that fails leaves the inherited one, so no further errors follow from it. */
struct unknown_type {
    typedef int fw_type;
};

template <class Type>
Type unless_void(Type (*)());
int unless_void(void (*)());

} // namespace fw_detail
}

#define FW_NAME_TYPE_(type, alias)              \
    struct alias##_ : fw_detail::unknown_type { \
        typedef type fw_type;                   \
    };                                          \
    typedef alias##_::fw_type alias;
#define FW_UNLESS_VOID_(type) decltype(fw_detail::unless_void(static_cast<type (*)()>(nullptr)))
#define FW_SAME_TYPE_(a, b) std::is_same<a, b>::value
#else
#define FW_NAME_TYPE_(type, alias) typedef type alias;
#define FW_UNLESS_VOID_(type) \
    __typeof__(*__builtin_choose_expr(FW_SAME_TYPE_(type, void), (int *)0, (type *)0))
#define FW_SAME_TYPE_ __builtin_types_compatible_p
#endif

#define FW_NAME_RESULT_FW_VOID_(type, prefix) typedef void prefix##0;
#define FW_NAME_RESULT_FW_VALUE_(type, prefix)                               \
    FW_NAME_TYPE_(type, prefix##result)                                      \
    FW_STATIC_ASSERT_(!FW_SAME_TYPE_(prefix##result, void),                  \
                      "a task with no result is written with FW_VOID_TASK"); \
    typedef FW_UNLESS_VOID_(prefix##result) prefix##0;
#define FW_NAME_PARAMETER_(prefix, number, pair) FW_NAME_TYPE_(FW_FIRST_ pair, prefix##number)

/* Also names the whole signature, as PREFIXall. */
#define FW_NAME_TYPES_(KIND, type, prefix, ...)                                              \
    FW_NAME_RESULT_##KIND(type, prefix)                                                      \
        FW_NUMBERED_(FW_NAME_PARAMETER_, prefix, __VA_ARGS__) typedef prefix##0 prefix##all( \
            FW_NUMBERED_(FW_TYPE_AND_COMMA_, prefix, __VA_ARGS__) int);
#define FW_TYPE_AND_COMMA_(prefix, number, pair) prefix##number,

/* Pairs, each after a comma: for the generated code, and for the body. */
#define FW_GENERATED_PAIR_(prefix, number, pair) , (prefix##number, fw_##number##_)
#define FW_OWN_PAIR_(prefix, number, pair) , (prefix##number, FW_LAST_ pair)
#define FW_LAST_(type, name) name

#endif
