package forkwise;

import java.io.StringReader;
import java.util.Properties;

/** What jvm.cpp calls, and what it supplies. */
final class Cell {
    static final Properties SETTINGS = new Properties();
    private static Workload workload;

    /** Times the workload, by calling reset, run, check and report on this thread. */
    private static native void measure();

    static native void takeSeat(int seat);

    static native void count(String name, double value);

    static void host(String text) throws Exception {
        SETTINGS.load(new StringReader(text));
        if (Long.parseLong(SETTINGS.getProperty("size")) > Integer.MAX_VALUE - 8) {
            throw new UnsupportedOperationException("a Java array cannot be that long");
        }
        workload = create(Trial.text("workload"));
        // A fork/join workload is timed from a worker, which spares each run a hand-off.
        boolean inside = Boolean.parseBoolean(Trial.text("forkJoin"));
        Pools.start(inside ? Cell::measure : () -> {});
        if (!inside) measure();
    }

    private static Workload create(String name) {
        return switch (name) {
            case "sum" -> Sums::byHalving;
            case "reduce" -> Sums::byStream;
            case "sum-futures" -> Sums::byFutures;
            case "fib" -> () -> new Trees.Fib(Trial.SIZE).count();
            case "tree" -> () -> new Trees.Leaves(Trial.SIZE).count();
            case "skynet" -> () -> new Trees.Skynet(0, Trial.SIZE).count();
            case "nqueens" -> () -> new Trees.Queens(Trial.SIZE, (1 << Trial.SIZE) - 1, 0, 0).count();
            case "uts" -> () -> new Uts(null, 0, 0).count();
            case "quicksort" -> new Sorts.Quick();
            case "mergesort" -> new Sorts.Merge();
            case "matmul" -> new Matmul();
            case "flat" -> new Submissions.Flat();
            case "events" -> new Submissions.Events();
            case "latency" -> new Submissions.Latency();
            case "round-trip" -> Toolkit::roundTrips;
            case "continuations" -> Toolkit::continuations;
            case "handoff" -> Toolkit::handOff;
            case "timers" -> new Toolkit.Timers();
            default -> throw new UnsupportedOperationException(name + " has no Java version");
        };
    }

    static void reset() {
        workload.reset();
    }

    static long run() throws Exception {
        return workload.run();
    }

    static void check() {
        workload.check();
    }

    static void report() throws Exception {
        workload.report();
    }
}
