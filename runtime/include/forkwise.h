/* forkwise: a task runtime with interchangeable schedulers. This header includes all the others. */
#ifndef FORKWISE_H
#define FORKWISE_H

#include <forkwise/future.h>
#include <forkwise/group.h>
#include <forkwise/latch.h>
#include <forkwise/loop.h>
#include <forkwise/parallel.h>
#include <forkwise/pool.h>
#include <forkwise/presets.h>
#include <forkwise/queue.h>
#include <forkwise/scratch.h>
#include <forkwise/shared.h>
#include <forkwise/sort.h>
#include <forkwise/stop.h>
#include <forkwise/task.h>
#include <forkwise/timer.h>

#endif
