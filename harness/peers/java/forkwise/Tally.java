package forkwise;

import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLongArray;

/** As workloads/support/tally.c: shows that each task ran once, with no counter shared. */
final class Tally {
    private static final int MOST_THREADS = 16384, LONGS_PER_SLOT = 16, TASKS = 0, HASHES = 1;

    /** The first slot is left empty: it shares a cache line with the array's length. */
    private static final AtomicLongArray slots = new AtomicLongArray(MOST_THREADS * LONGS_PER_SLOT);
    private static final AtomicInteger slotsTaken = new AtomicInteger();
    private static final ThreadLocal<Integer> ownSlot =
        ThreadLocal.withInitial(() -> slotsTaken.incrementAndGet() * LONGS_PER_SLOT);
    private static final AtomicInteger openSources = new AtomicInteger();
    private static final Semaphore allRan = new Semaphore(0);
    private static volatile long tasksDue;
    private static int sources, tasksOfRun;
    private static long hashesDue;

    private static long total(int field) {
        long sum = 0;
        for (int i = slotsTaken.get(); i > 0; i--) sum += slots.get(i * LONGS_PER_SLOT + field);
        return sum;
    }

    static void open(int tasks, int sourceCount) {
        tasksOfRun = tasks;
        tasksDue += tasks;
        sources = Math.min(sourceCount, tasks);
        openSources.set(sources);
    }

    static void task(int number) {
        int slot = ownSlot.get();
        if (number < sources) openSources.decrementAndGet();
        slots.setRelease(slot + HASHES, slots.getPlain(slot + HASHES) + Trial.hash(number));
        slots.setRelease(slot + TASKS, slots.getPlain(slot + TASKS) + 1);
        if (openSources.get() > 0) return;
        slots.getAndAdd(slot + TASKS, 0);
        if (total(TASKS) >= tasksDue) allRan.release();
    }

    static void await() throws InterruptedException {
        while (total(TASKS) < tasksDue) allRan.tryAcquire(1, TimeUnit.MILLISECONDS);
    }

    static void check() {
        for (int number = 0; number < tasksOfRun; number++) hashesDue += Trial.hash(number);
        Trial.require(total(HASHES) == hashesDue, "a task was lost or ran twice");
    }
}
