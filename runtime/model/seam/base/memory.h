/* The shipped header, with both kinds of prefetch brought to the model. */
#ifndef MODEL_SEAM_BASE_MEMORY_H
#define MODEL_SEAM_BASE_MEMORY_H

#include_next "base/memory.h"
#include "seam/seam.h"

#define fw_prefetch_for_write(address) model_prefetch(address, true)
#define __builtin_prefetch(address) model_prefetch(address, false)

#endif
