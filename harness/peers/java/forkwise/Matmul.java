package forkwise;

import java.util.Arrays;
import java.util.SplittableRandom;

/** As workloads/matmul.c, but on arrays of rows: the JIT vectorises only equal indices. */
final class Matmul implements Workload {
    private final SplittableRandom random = new SplittableRandom(Trial.SEED);
    private final double[][] a = randomMatrix(), b = randomMatrix();
    private final double[][] c = new double[Trial.SIZE][Trial.SIZE];
    private final double[][] reference = new double[Trial.SIZE][Trial.SIZE];

    Matmul() {
        for (int i = 0; i < Trial.SIZE; i++) {
            for (int k = 0; k < Trial.SIZE; k++) {
                for (int j = 0; j < Trial.SIZE; j++) reference[i][j] += a[i][k] * b[k][j];
            }
        }
    }

    private double[][] randomMatrix() {
        double[][] matrix = new double[Trial.SIZE][Trial.SIZE];
        for (double[] row : matrix) Arrays.setAll(row, j -> random.nextInt(16));
        return matrix;
    }

    private record Range(int begin, int end) {
        Range half(int which) {
            int middle = (begin + end) >>> 1;
            return which == 0 ? new Range(begin, middle) : new Range(middle, end);
        }

        boolean isSmall() {
            return end - begin <= Trial.THRESHOLD;
        }
    }

    private void addRow(double[] sums, double[] factors, Range inner, int begin, int end) {
        int k = inner.begin;
        for (; k + 4 <= inner.end; k += 4) {
            double f0 = factors[k], f1 = factors[k + 1], f2 = factors[k + 2], f3 = factors[k + 3];
            double[] b0 = b[k], b1 = b[k + 1], b2 = b[k + 2], b3 = b[k + 3];
            for (int j = begin; j < end; j++) {
                sums[j] += (f0 * b0[j] + f1 * b1[j]) + (f2 * b2[j] + f3 * b3[j]);
            }
        }
        for (; k < inner.end; k++) {
            for (int j = begin; j < end; j++) sums[j] += factors[k] * b[k][j];
        }
    }

    private void multiply(Range rows, Range inner, Range columns) {
        if (rows.isSmall() && inner.isSmall() && columns.isSmall()) {
            for (int i = rows.begin; i < rows.end; i++) {
                addRow(c[i], a[i], inner, columns.begin, columns.end);
            }
            return;
        }
        for (int phase = 0; phase < 2; phase++) {
            Range step = inner.half(phase);
            Task fourth = Task.forked(() -> multiply(rows.half(1), step, columns.half(1)));
            Task third = Task.forked(() -> multiply(rows.half(1), step, columns.half(0)));
            Task second = Task.forked(() -> multiply(rows.half(0), step, columns.half(1)));
            multiply(rows.half(0), step, columns.half(0));
            second.finish();
            third.finish();
            fourth.finish();
        }
    }

    @Override
    public void reset() {
        for (double[] row : c) Arrays.fill(row, 0);
    }

    @Override
    public long run() {
        Range all = new Range(0, Trial.SIZE);
        multiply(all, all, all);
        return 0;
    }

    @Override
    public void check() {
        Trial.require(Arrays.deepEquals(c, reference),
                      "the product differs from the triple loop's");
    }
}
