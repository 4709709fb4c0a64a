#pragma once

namespace forkwise {

/// How many threads of other processes keep wanting a CPU just now, on the whole machine.
int others_runnable();

} // namespace forkwise
