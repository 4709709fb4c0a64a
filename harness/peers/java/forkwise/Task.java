package forkwise;

import java.util.concurrent.RecursiveAction;

/**
 * A fork/join task in the fastest idiom: no boxed result, and an unstolen fork is called directly.
 */
@SuppressWarnings("serial")
abstract class Task extends RecursiveAction {
    private static final boolean OLDEST_FIRST = Trial.text("join").equals("oldest");

    private long result;
    private Task older; // its sibling, which spares a wide task an array

    abstract long count();

    @Override
    protected final void compute() {
        result = count();
    }

    /** Forks this task after `previous`, which may be null, and returns it. */
    final Task forkAfter(Task previous) {
        older = previous;
        fork();
        return this;
    }

    /** For work that is large enough to hide a second allocation. */
    static Task forked(Runnable work) {
        return new Task() {
            @Override
            long count() {
                work.run();
                return 0;
            }
        }.forkAfter(null);
    }

    final long finish() {
        if (tryUnfork()) return count();
        join();
        return result;
    }

    /** Joins `newest` and all that were forked before it, and adds up their results. */
    static long finishAll(Task newest) {
        if (OLDEST_FIRST) return newest == null ? 0 : finishAll(newest.older) + newest.finish();
        long total = 0;
        for (Task task = newest; task != null; task = task.older) total += task.finish();
        return total;
    }
}
