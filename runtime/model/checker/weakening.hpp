// Replaces one of the runtime's memory orderings with the next weaker one.
#pragma once

#include <set>
#include <string>

namespace model {

// Such as "deque.c:95 fw_deque_pop store(&deque->tail) seq_cst>release".
std::set<std::string> weakenings();

// Applies the weakening whose name contains `text`. False unless there is exactly one.
bool weaken(const std::string &text);

// Whether a weakened operation has run since the last call.
bool take_weakening_reached();

} // namespace model
