package forkwise;

import java.util.Arrays;
import java.util.concurrent.*;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** sum, reduce and sum-futures. */
@SuppressWarnings("serial")
final class Sums {
    private static final int[] VALUES = IntStream.range(0, Trial.SIZE).toArray();

    private static long addValues(int begin, int end) {
        long total = 0;
        for (int i = begin; i < end; i++) total += VALUES[i];
        return total;
    }

    private static final class Range extends Task {
        private final int begin, end;

        Range(int begin, int end) {
            this.begin = begin;
            this.end = end;
        }

        @Override
        long count() {
            return sum(begin, end);
        }

        static long sum(int begin, int end) {
            if (end - begin <= Trial.THRESHOLD) return addValues(begin, end);
            int middle = (begin + end) >>> 1;
            Range upper = new Range(middle, end);
            upper.fork();
            return sum(begin, middle) + upper.finish();
        }
    }

    static long byHalving() { return Range.sum(0, VALUES.length); }

    static long byStream() { return Arrays.stream(VALUES).parallel().asLongStream().sum(); }

    /** Throws TimeoutException once every thread of an executor waits for a queued task. */
    static long byFutures() throws Exception {
        Future<Long> root = Pools.pool.submit(() -> sumByFutures(0, VALUES.length));
        for (long seen = -1;;) {
            try {
                return root.get(200, TimeUnit.MILLISECONDS);
            } catch (TimeoutException slow) {
                if (!(Pools.pool instanceof ThreadPoolExecutor executor)) continue;
                long completed = executor.getCompletedTaskCount();
                if (completed == seen && waiting.get() == Trial.THREADS) throw slow;
                seen = completed;
            }
        }
    }

    /** Threads of an executor that are inside get(). */
    private static final AtomicInteger waiting = new AtomicInteger();

    private static long sumByFutures(int begin, int end) throws Exception {
        if (end - begin <= Trial.THRESHOLD) return addValues(begin, end);
        int middle = (begin + end) >>> 1;
        Future<Long> lower = Pools.pool.submit(() -> sumByFutures(begin, middle));
        Future<Long> upper = Pools.pool.submit(() -> sumByFutures(middle, end));
        boolean blocks = Pools.pool instanceof ThreadPoolExecutor;
        if (blocks) waiting.incrementAndGet();
        long total = upper.get() + lower.get();
        if (blocks) waiting.decrementAndGet();
        return total;
    }
}
