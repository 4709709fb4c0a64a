// The workload "@NAME@". As it stands it adds up powers of an array's elements; put your own code
// in its place, then measure it with `forkwise run`, `tune` or `profile` and --workload THIS_FILE.
#include <forkwise/workload.h>

#include <cmath>
#include <random>
#include <vector>

namespace {

std::vector<double> values;

// The leaf: plain code, shared by the parallel and the serial version.
double add_powers(const double *first, size_t count, double power) {
    double total = 0;
    for (size_t i = 0; i < count; i++) total += std::pow(first[i], power);
    return total;
}

} // namespace

// The task: halves its range until a piece has at most `threshold` elements.
FW_TASK(double, add, (const double *, first), (size_t, count), (double, power),
        (size_t, threshold)) {
    if (count <= threshold) return add_powers(first, count, power);
    const size_t half = count / 2;
    FW_HANDLE(add) upper;
    FW_FORK(upper, add, first + half, count - half, power, threshold);
    const double lower = FW_CALL(add, first, half, power, threshold);
    return FW_JOIN(upper, add) + lower;
}

// Untimed, once: builds the input from the seed and says which answer is right. If a run changes
// its input, add a .reset; if the result is more than a number, add a .check.
static const char *setup(fw_trial *trial) {
    std::mt19937_64 random(trial->seed);
    values.resize(trial->size);
    for (double &value : values) value = std::uniform_real_distribution<>(1, 2)(random);
    trial->expected_real = add_powers(values.data(), values.size(), trial->reals[0]);
    return nullptr; // or a sentence that says why this trial cannot run
}

// Timed: one whole parallel run.
static fw_status run(fw_trial *trial) {
    return FW_RUN(trial->pool, &trial->answer_real, add, values.data(), values.size(),
                  trial->reals[0], size_t(trial->threshold));
}

// Timed: the best plain code, against which speed-up is measured.
static void serial(fw_trial *trial) {
    trial->answer_real = add_powers(values.data(), values.size(), trial->reals[0]);
}

// C++ wants the fields in the order of <forkwise/workload.h>. Integers are {default, least, most},
// where a most of 0 means no limit. Each parameter becomes an axis, as in --param power=0.5,2.5.
// Adding in another order changes the last digits, so the answer has a relative tolerance.
FW_WORKLOAD(.name = "@NAME@", .summary = "adds up powers of an array's elements",
            .size_unit = "elements", .size = {100000, 1, 0}, .threshold_unit = "elements",
            .threshold = {1024, 1, 0},
            .parameters =
                {{.name = "power", .summary = "the exponent", .kind = FW_REAL, .usual = "1.5"}},
            .setup = setup, .run = run, .serial = serial, .tolerance = 1e-9)
