package forkwise;

import java.util.Arrays;
import java.util.SplittableRandom;

/** quicksort and mergesort, with the kernels of workloads/support/sorting.c. */
@SuppressWarnings("serial")
abstract class Sorts implements Workload {
    private static final long[] ORIGINAL = input();
    static final long[] KEYS = new long[Trial.SIZE];
    private final long fingerprint = fingerprint(ORIGINAL);

    /**
     * Without the top bits, so that the difference of two keys tells their order with no branch.
     */
    private static long[] input() {
        SplittableRandom random = new SplittableRandom(Trial.SEED);
        long[] keys = new long[Trial.SIZE];
        String order = Trial.text("input");
        Arrays.setAll(keys, i -> switch (order) {
            case "random" -> random.nextLong() >>> 2;
            case "sorted" -> i;
            case "reversed" -> Trial.SIZE - i;
            default -> 1;
        });
        return keys;
    }

    private static long fingerprint(long[] keys) {
        return Arrays.stream(keys).map(Trial::hash).sum();
    }

    @Override
    public void reset() {
        System.arraycopy(ORIGINAL, 0, KEYS, 0, KEYS.length);
    }

    @Override
    public void check() {
        for (int i = 1; i < KEYS.length; i++) {
            Trial.require(KEYS[i - 1] <= KEYS[i], "the keys are not in order");
        }
        Trial.require(fingerprint(KEYS) == fingerprint, "keys were lost or doubled");
    }

    /** 1 if a is less than b, else 0. */
    private static int less(long a, long b) {
        return (int) ((a - b) >>> 63);
    }

    private static int median(int a, int b, int c) {
        int low = KEYS[a] < KEYS[b] ? a :
                b;
                int high = a + b - low;
                int capped = KEYS[c] < KEYS[high] ? c : high;
                return KEYS[capped] < KEYS[low] ? low : capped;
    }

    private static int sample(int begin, int third, int round) {
            int first = begin + (int)((Trial.hash(3L * third + round) >>> 1) % third);
            return median(first, first + third, first + 2 * third);
    }

    private static int choosePivot(int begin, int count) {
            if (count < 128)
                return median(begin + count / 4, begin + count / 2, begin + count * 3 / 4);
            return median(sample(begin, count / 3, 0), sample(begin, count / 3, 1),
                          sample(begin, count / 3, 2));
    }

    private static int gatherBelow(int begin, int end, long bound) {
            int below = begin;
            for (int i = begin; i < end; i++) {
                long key = KEYS[i];
                KEYS[i] = KEYS[below];
                KEYS[below] = key;
                below += less(key, bound);
            }
            return below;
    }

    /** Returns the end of the low part in the upper 32 bits, and the start of the high in the lower. */
    static long partition(int begin, int end) {
            int chosen = choosePivot(begin, end - begin);
            long pivot = KEYS[chosen];
            KEYS[chosen] = KEYS[begin];
            int low = gatherBelow(begin + 1, end, pivot) - 1;
            KEYS[begin] = KEYS[low];
            KEYS[low] = pivot;
            int high =
                low - begin <= (end - begin) / 32 ? gatherBelow(low + 1, end, pivot + 1) : low + 1;
            return (long)low << 32 | high;
    }

    static void sortKeys(int begin, int end) {
            while (end - begin > 12) {
                long split = partition(begin, end);
                sortKeys((int)split, end);
                end = (int)(split >> 32);
            }
            for (int i = begin + 1; i < end; i++) {
                long carried = KEYS[i];
                for (int at = i; at > begin; at--) {
                    long before = KEYS[at - 1];
                    long excess = (before - carried) & -less(carried, before);
                    KEYS[at] = carried + excess;
                    carried = before - excess;
                }
                KEYS[begin] = carried;
            }
    }

    static void mergeKeys(long[] from, int a, int aEnd, int b, int bEnd, long[] to, int out) {
            int outEnd = out + (aEnd - a) + (bEnd - b);
            while (a < aEnd && b < bEnd) {
                for (int steps = Math.min(aEnd - a, bEnd - b); steps > 0; steps--) {
                    int bFirst = less(from[b], from[a]);
                    to[out++] = from[a] + ((from[b] - from[a]) & -bFirst);
                    a += 1 - bFirst;
                    b += bFirst;
                    int aLast = less(from[bEnd - 1], from[aEnd - 1]);
                    to[--outEnd] = from[bEnd - 1] + ((from[aEnd - 1] - from[bEnd - 1]) & -aLast);
                    aEnd -= aLast;
                    bEnd -= 1 - aLast;
                }
            }
            System.arraycopy(from, a < aEnd ? a : b, to, out, outEnd - out);
    }

    static final class Quick extends Sorts {
            @Override
            public long run() {
                sort(0, KEYS.length);
                return 0;
            }

            private static void sort(int begin, int end) {
                if (end - begin <= Trial.THRESHOLD) {
                    sortKeys(begin, end);
                    return;
                }
                long split = partition(begin, end);
                Task high = Task.forked(() -> sort((int)split, end));
                sort(begin, (int)(split >> 32));
                high.finish();
            }
    }

    static final class Merge extends Sorts {
            private static final long[] SPARE = new long[Trial.SIZE];

            @Override
            public long run() {
                sort(0, KEYS.length, false);
                return 0;
            }

            private static void sort(int begin, int end, boolean intoSpare) {
                if (end - begin <= Trial.THRESHOLD) {
                    sortKeys(begin, end);
                    if (intoSpare) System.arraycopy(KEYS, begin, SPARE, begin, end - begin);
                    return;
                }
                int middle = (begin + end) >>> 1;
                Task high = Task.forked(() -> sort(middle, end, !intoSpare));
                sort(begin, middle, !intoSpare);
                high.finish();
                merge(intoSpare ? KEYS : SPARE, begin, middle, middle, end,
                      intoSpare ? SPARE : KEYS, begin);
            }

            private static void merge(long[] from, int a, int aEnd, int b, int bEnd, long[] to,
                                      int out) {
                if (aEnd - a + bEnd - b <= Trial.THRESHOLD) {
                    mergeKeys(from, a, aEnd, b, bEnd, to, out);
                } else if (aEnd - a < bEnd - b) {
                    merge(from, b, bEnd, a, aEnd, to, out);
                } else {
                    int aMiddle = (a + aEnd) >>> 1;
                    int found = Arrays.binarySearch(from, b, bEnd, from[aMiddle]);
                    int bMiddle = found < 0 ? ~found : found;
                    int placed = out + (aMiddle - a) + (bMiddle - b);
                    to[placed] = from[aMiddle];
                    Task high = Task.forked(
                        () -> merge(from, aMiddle + 1, aEnd, bMiddle, bEnd, to, placed + 1));
                    merge(from, a, aMiddle, b, bMiddle, to, out);
                    high.finish();
                }
            }
    }
    }
