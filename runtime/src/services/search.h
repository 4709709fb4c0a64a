/* A search through what a future depends on: a continuation's input, the inputs of all-of and
 * any-of, a group's tasks and children. It yields the leaves, depth first and in constant stack. */
#ifndef FW_SERVICES_SEARCH_H
#define FW_SERVICES_SEARCH_H

#include "services/future.h"

typedef struct fw_step {
    fw_future *future; /* with a reference */
    bool is_optional;  /* it lies under an any-of, which can settle without it */
    bool is_expanded;  /* its inputs have been searched */
} fw_step;

/* Set the first five fields, zero the rest, and begin with fw_search_add. */
struct fw_search {
    /* A survey yields every leaf and marks each future as awaited. Any other search is for a thread
     * that runs what it yields: it leaves out optional work, and yields a future again after its
     * inputs, when it may have become ready. */
    bool is_survey;
    bool is_timed; /* a survey for a timed wait */
    bool
        yields_deferred; /* a survey that also yields, as expanded, what its thread may run early */
    fw_list *unwanted;   /* if set, receives each future whose last reference the search had */
    size_t group_turns;  /* how many more tasks of groups a search for running may yield */

    fw_step current;
    bool is_incomplete; /* memory ran out */
    size_t visits;
    size_t count, room;
    fw_step *many, few[8];
    void *seen; /* a tree of <search.h> */
};

/* Has the search go on with `future`, before all that was added earlier. The caller must know that
 * the future is alive. It is optional if the current one is, or if `is_optional`. */
void fw_search_add(fw_search *search, fw_future *future, bool is_optional);

/* For add_inputs. Has the future that is being searched yielded, after what is added later. */
void fw_search_yield_current(fw_search *search);

/* For add_inputs, once it has added one. Has the future searched again after that one. */
void fw_search_come_back(fw_search *search);

/* For add_inputs of a future that many paths may lead to. True at its first visit. */
bool fw_search_is_first_visit(fw_search *search);

/* The next leaf, or NULL. It stays in `current`, and alive, until the next call. */
fw_future *fw_search_next(fw_search *search);

void fw_search_free(fw_search *search);

#endif
