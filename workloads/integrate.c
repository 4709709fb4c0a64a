/* Adaptive quadrature: an interval is halved until that no longer changes its trapezoid. */
#include <forkwise/workload.h>

#include <math.h>
#include <string.h>

static const double tolerance = 1e-9;

static double curve(double x) {
    return (x * x + 1) * x;
}

static double trapezoid(double x0, double y0, double x1, double y1) {
    return (y0 + y1) / 2 * (x1 - x0);
}

static double plain_area(double x0, double y0, double x1, double y1) {
    double x = (x0 + x1) / 2, y = curve(x);
    double halves = trapezoid(x0, y0, x, y) + trapezoid(x, y, x1, y1);
    if (fabs(halves - trapezoid(x0, y0, x1, y1)) < tolerance) return halves;
    return plain_area(x0, y0, x, y) + plain_area(x, y, x1, y1);
}

FW_TASK(double, area, (double, x0), (double, y0), (double, x1), (double, y1)) {
    double x = (x0 + x1) / 2, y = curve(x);
    double halves = trapezoid(x0, y0, x, y) + trapezoid(x, y, x1, y1);
    if (fabs(halves - trapezoid(x0, y0, x1, y1)) < tolerance) return halves;
    FW_HANDLE(area) right;
    FW_FORK(right, area, x, y, x1, y1);
    double left = FW_CALL(area, x0, y0, x, y);
    return left + FW_JOIN(right, area);
}

/* Both versions add in the same order, so they agree to the last bit. */
static void answer_with(fw_trial *trial, double value) {
    memcpy(&trial->answer, &value, sizeof value);
}

static void serial(fw_trial *trial) {
    double end = (double)trial->size;
    answer_with(trial, plain_area(0, curve(0), end, curve(end)));
}

static const char *setup(fw_trial *trial) {
    serial(trial);
    trial->expected = trial->answer;
    return NULL;
}

static fw_status run(fw_trial *trial) {
    double end = (double)trial->size, value = 0;
    fw_status status = FW_RUN(trial->pool, &value, area, 0, curve(0), end, curve(end));
    answer_with(trial, value);
    return status;
}

FW_WORKLOAD(.name = "integrate",
            .summary = "adaptive quadrature: floating-point arguments, uneven depth",
            .size_unit = "upper limit", .size = {200, 1, 10000}, .setup = setup, .run = run,
            .serial = serial)
