/* forkwise: a task runtime with interchangeable schedulers. This header includes all the others. */
#ifndef FORKWISE_H
#define FORKWISE_H

#include <forkwise/parallel.h>
#include <forkwise/pool.h>
#include <forkwise/stop.h>
#include <forkwise/task.h>

#endif
