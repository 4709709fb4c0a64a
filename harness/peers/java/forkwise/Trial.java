package forkwise;

import java.util.Arrays;

/** What was asked for, and the helpers of workloads/support. */
final class Trial {
    static final int SIZE = number("size");
    static final int THRESHOLD = number("threshold");
    static final int THREADS = number("threads");
    static final long SEED = Long.parseLong(text("seed"));

    private static final long USUAL_STEP_NS = 100, LONGEST_STEP_NS = 5000;

    static String text(String name) { return Cell.SETTINGS.getProperty(name, ""); }

    static int number(String name) {
        return (int)Math.min(Long.parseLong(text(name)), Integer.MAX_VALUE);
    }

    /** fw_random's step for the state `bits`; SplittableRandom gives the same sequence. */
    static long hash(long bits) {
        bits += 0x9e3779b97f4a7c15L;
        bits = (bits ^ (bits >>> 30)) * 0xbf58476d1ce4e5b9L;
        bits = (bits ^ (bits >>> 27)) * 0x94d049bb133111ebL;
        return bits ^ (bits >>> 31);
    }

    /** Keeps a CPU busy for the threshold, as work_for does. */
    static void work() {
        if (THRESHOLD == 0) return;
        long before = System.nanoTime();
        for (long left = THRESHOLD, step = LONGEST_STEP_NS; left > 0;) {
            long now = System.nanoTime();
            if (now - before < LONGEST_STEP_NS) left -= now - before;
            step = Math.min(step, now - before);
            before = now;
            if (left < step + step / 2 && step < USUAL_STEP_NS) return;
        }
    }

    static void require(boolean holds, String problem) {
        if (!holds) throw new IllegalStateException(problem);
    }

    static void reportWaits(long[] waits) {
        Arrays.sort(waits);
        String[] names = {"p50_ns", "p99_ns", "p999_ns", "max_wait_ns"};
        long[] perMille = {500, 990, 999, 1000};
        for (int i = 0; i < names.length; i++) {
            Cell.count(names[i], waits[(int)((waits.length * perMille[i] + 999) / 1000) - 1]);
        }
    }
}
