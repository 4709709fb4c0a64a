/* Unbalanced tree search, version 2.1: a node is a SHA-1 digest, which decides its children. */
#include "support/join_order.h"

#include <forkwise/workload.h>

#include <arpa/inet.h>
#include <math.h>
#include <nettle/sha1.h>
#include <string.h>

enum { BINOMIAL_ROOT_CHILDREN = 2000, MOST_GEOMETRIC_CHILDREN = 100 };

typedef struct node {
    uint8_t state[SHA1_DIGEST_SIZE];
} node;

typedef struct tree_kind {
    int64_t size;
    uint32_t seed;
    double fertile;  /* binomial: the share of nodes that have children; 0 in a geometric tree */
    int children;    /* binomial: how many they have; geometric: the mean */
    int depth_limit; /* geometric only */
    uint64_t nodes, leaves;
} tree_kind;

static const tree_kind kinds[] = {
    {1, 19, 0, 4, 10, 4130071, 3305118},
    {3, 42, 0.124875, 8, 0, 4112897, 3599034},
    {30, 7, 0.200014, 5, 0, 111345631, 89076904},
};

static tree_kind tree;
static double log_of_one_more_child;
static bool oldest_first;

/* Not inlined: the hash's state would otherwise sit in each of 17,844 stack frames. */
__attribute__((noinline)) static node digest_of(const uint8_t *prefix, size_t length,
                                                uint32_t number) {
    uint8_t message[SHA1_DIGEST_SIZE + sizeof number];
    uint32_t big_endian = htonl(number);
    memcpy(message, prefix, length);
    memcpy(message + length, &big_endian, sizeof big_endian);
    struct sha1_ctx hash;
    node result;
    sha1_init(&hash);
    sha1_update(&hash, length + sizeof big_endian, message);
    sha1_digest(&hash, sizeof result.state, result.state);
    return result;
}

static node child_of(const node *parent, int index) {
    return digest_of(parent->state, sizeof parent->state, (uint32_t)index);
}

static node root(void) {
    static const uint8_t zeros[16];
    return digest_of(zeros, sizeof zeros, tree.seed);
}

static int children_of(const node *parent, int depth) {
    uint32_t last_word;
    memcpy(&last_word, parent->state + 16, sizeof last_word);
    double uniform = (double)(ntohl(last_word) & INT32_MAX) / 0x1p31;
    if (tree.fertile > 0) {
        if (depth == 0) return BINOMIAL_ROOT_CHILDREN;
        return uniform < tree.fertile ? tree.children : 0;
    }
    if (depth >= tree.depth_limit) return 0;
    int count = (int)(log(1 - uniform) / log_of_one_more_child);
    return count < MOST_GEOMETRIC_CHILDREN ? count : MOST_GEOMETRIC_CHILDREN;
}

static uint64_t plain_search(const node *at, int depth) {
    uint64_t nodes = 1;
    for (int i = 0, count = children_of(at, depth); i < count; i++) {
        node child = child_of(at, i);
        nodes += plain_search(&child, depth + 1);
    }
    return nodes;
}

/* A child works out its own digest, so that hashing is spread over the threads too. */
FW_TASK(uint64_t, search, (const node *, parent), (int, index), (int, depth)) {
    node self = parent ? child_of(parent, index) : root();
    int count = children_of(&self, depth);
    if (count <= 0) return 1;
    FW_HANDLE(search) children[count];
    for (int i = 0; i < count; i++) FW_FORK(children[i], search, &self, i, depth + 1);
    uint64_t nodes = 1;
    JOIN_AND_ADD(nodes, children, count, search, oldest_first);
    return nodes;
}

static const char *setup(fw_trial *trial) {
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        if (kinds[i].size != trial->size) continue;
        tree = kinds[i];
        log_of_one_more_child = log(1 - 1.0 / (1 + tree.children));
        oldest_first = trial->parameters[0];
        fw_trial_count(trial, "leaves", (double)tree.leaves);
        trial->expected = tree.nodes;
        return NULL;
    }
    return "the size of uts names a tree: 1 for T1, 3 for T3 or 30 for T3L";
}

static fw_status run(fw_trial *trial) {
    const node *no_parent = NULL;
    return FW_RUN(trial->pool, &trial->answer, search, no_parent, 0, 0);
}

static void serial(fw_trial *trial) {
    node top = root();
    trial->answer = plain_search(&top, 0);
}

FW_WORKLOAD(.name = "uts", .summary = "unbalanced tree search; size 1 is T1, 3 is T3, 30 is T3L",
            .size_unit = "tree", .size = {1, 1, 30}, .parameters = {JOIN_ORDER_PARAMETER},
            .setup = setup, .run = run, .serial = serial)
