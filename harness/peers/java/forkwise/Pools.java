package forkwise;

import java.util.concurrent.*;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** The one pool of a trial. Its threads take their seats in the order in which they start. */
final class Pools {
    static ExecutorService pool;

    private static final AtomicInteger seatsTaken = new AtomicInteger();

    /** Starts every thread, and then runs `inFirstSeat` on the one in seat 0. */
    static void start(Runnable inFirstSeat) throws InterruptedException {
        pool = switch (Trial.text("scheduler")) {
        case "java-forkjoin" -> forkJoinPool(false); case "java-async" -> forkJoinPool(true);
            default -> Trial.text("workload").equals("timers") ? scheduledPool():
            executor();
        };
        CountDownLatch finished = new CountDownLatch(Trial.THREADS);
        for (int i = 0; i < Trial.THREADS; i++) {
            pool.execute(() -> {
                int seat = seatsTaken.getAndIncrement();
                Cell.takeSeat(seat);
                while (seatsTaken.get() < Trial.THREADS) LockSupport.parkNanos(100_000);
                if (seat == 0) inFirstSeat.run();
                finished.countDown();
            });
        }
        finished.await();
    }

    /** Never more threads than asked for: a join that blocks gets no stand-in. */
    private static ForkJoinPool forkJoinPool(boolean async) {
        return new ForkJoinPool(Trial.THREADS, ForkJoinPool.defaultForkJoinWorkerThreadFactory,
                                null, async, Trial.THREADS, Trial.THREADS, 1,
                                saturated -> true, 1, TimeUnit.DAYS);
    }

    private static ThreadPoolExecutor executor() {
        return new ThreadPoolExecutor(Trial.THREADS, Trial.THREADS, 0, TimeUnit.SECONDS, queue(),
                                      policy());
    }

    private static ScheduledThreadPoolExecutor scheduledPool() {
        ScheduledThreadPoolExecutor scheduled = new ScheduledThreadPoolExecutor(Trial.THREADS);
        scheduled.setRemoveOnCancelPolicy(true); // or cancelled timers would pile up, run after run
        return scheduled;
    }

    private static BlockingQueue<Runnable> queue() {
        int capacity = Trial.number("capacity");
        String kind = Trial.text("queue");
        if (kind.equals("linked")) {
            return new LinkedBlockingQueue<>(capacity > 0 ? capacity : Integer.MAX_VALUE);
        }
        if (kind.equals("array") != capacity > 0) {
            throw new UnsupportedOperationException(
                "Java's array queue needs a capacity; its priority and synchronous ones take none");
        }
        return switch (kind) {
            case "array" -> new ArrayBlockingQueue<>(capacity);
            case "priority" -> new PriorityBlockingQueue<>(11, (a, b) -> 0);
            default -> new SynchronousQueue<>();
        };
    }

    private static RejectedExecutionHandler policy() {
        return switch (Trial.text("policy")) {
            case "abort" -> new ThreadPoolExecutor.AbortPolicy();
            case "caller-runs" -> new ThreadPoolExecutor.CallerRunsPolicy();
            default -> Pools::waitForRoom;
        };
    }

    private static void waitForRoom(Runnable task, ThreadPoolExecutor executor) {
        try {
            executor.getQueue().put(task);
        } catch (InterruptedException interrupted) {
            throw new RejectedExecutionException(interrupted);
        }
    }
}
