/* Stands in for the runtime's atomic seam. Types and layouts stay as shipped; each access becomes a
 * call into the model, with a site that names it. */
#ifndef FORKWISE_DETAIL_ATOMIC_H
#define FORKWISE_DETAIL_ATOMIC_H

#include "seam/seam.h"

#define FW_ATOMIC(type) type

#define FW_RELAXED MODEL_RELAXED
#define FW_ACQUIRE MODEL_ACQUIRE
#define FW_RELEASE MODEL_RELEASE
#define FW_ACQ_REL MODEL_ACQ_REL
#define FW_SEQ_CST MODEL_SEQ_CST

#define MODEL_SITE(operation, operand, order)                                       \
    ({                                                                              \
        static model_site site_ __attribute__((used, section("model_sites"))) = {   \
            __FILE__, __func__, operand, __LINE__, operation, order, order, false}; \
        &site_;                                                                     \
    })

#define MODEL_WORD(atomic, value) (uint64_t)(__typeof__(*(atomic)))(value)
#define MODEL_ACCESS(operation, atomic, value, order)                                             \
    ((__typeof__(*(atomic)))model_access(MODEL_SITE(operation, #atomic, order), (void *)(atomic), \
                                         sizeof *(atomic), MODEL_WORD(atomic, value)))

#define fw_load(atomic, order) MODEL_ACCESS(MODEL_LOAD, atomic, 0, order)
#define fw_store(atomic, value, order) (void)MODEL_ACCESS(MODEL_STORE, atomic, value, order)
#define fw_exchange(atomic, value, order) MODEL_ACCESS(MODEL_EXCHANGE, atomic, value, order)
#define fw_fetch_add(atomic, value, order) MODEL_ACCESS(MODEL_ADD, atomic, value, order)
#define fw_fetch_sub(atomic, value, order) MODEL_ACCESS(MODEL_SUB, atomic, value, order)
#define fw_fetch_or(atomic, value, order) MODEL_ACCESS(MODEL_OR, atomic, value, order)
#define fw_fetch_and(atomic, value, order) MODEL_ACCESS(MODEL_AND, atomic, value, order)
#define fw_compare_exchange(atomic, expected, desired, order, failure_order)                 \
    model_compare_exchange(MODEL_SITE(MODEL_SWAP, #atomic, order), atomic, sizeof *(atomic), \
                           expected, MODEL_WORD(atomic, desired), failure_order)

#define fw_full_fence() model_fence(MODEL_SITE(MODEL_FENCE, "", MODEL_SEQ_CST))
#define fw_light_barrier() model_fence(MODEL_SITE(MODEL_LIGHT_BARRIER, "", MODEL_SEQ_CST))

#endif
