package forkwise;

import java.util.SplittableRandom;
import java.util.concurrent.*;
import java.util.stream.IntStream;

/** round-trip, continuations, handoff and timers. */
final class Toolkit {
    static long roundTrips() throws Exception {
        long count = 0;
        for (int i = 0; i < Trial.SIZE; i++) {
            long before = count;
            count = Pools.pool.submit(() -> before + 1).get();
        }
        return count;
    }

    /** One counter passes down the chain, since a boxed number would be an allocation per link. */
    static long continuations() throws Exception {
        boolean onPool = Trial.text("on").equals("pool");
        CompletableFuture<long[]> start = new CompletableFuture<>(), last = start;
        for (int i = 0; i < Trial.SIZE; i++) {
            last = onPool ? last.thenApplyAsync(Toolkit::addOne, Pools.pool)
                          : last.thenApply(Toolkit::addOne);
        }
        start.complete(new long[1]);
        return last.get()[0];
    }

    private static long[] addOne(long[] counter) {
        counter[0]++;
        return counter;
    }

    private static Integer[] items; // boxed once, for the same reason

    static long handOff() throws Exception {
        if (items == null) items = IntStream.range(0, Trial.SIZE).boxed().toArray(Integer[] ::new);
        BlockingQueue<Integer> queue = switch (Trial.text("kind")) {
            case "array" -> new ArrayBlockingQueue<>(Trial.number("slots"));
            case "linked" -> new LinkedBlockingQueue<>(Trial.number("slots"));
            case "synchronous" -> new SynchronousQueue<>();
            default -> new LinkedTransferQueue<>();
        };
        FutureTask<Long> consumer = new FutureTask<>(() -> {
            long inOrder = 0;
            for (int place = 0; place < Trial.SIZE; place++) inOrder += queue.take() == place ? 1 :
                0;
                return inOrder;
            });
            Pools.pool.execute(consumer);
            for (Integer item : items) {
                if (queue instanceof TransferQueue<Integer> direct) {
                    direct.transfer(item);
                } else {
                    queue.put(item);
                }
            }
            return consumer.get();
    }

    static final class Timers implements Workload {
        private static final long HOUR = 3_600_000_000_000L, MILLISECOND = 1_000_000;

        private final int firing = Trial.text("cancel").equals("all") ? 0 : Trial.SIZE / 2;
        private final Future<?>[] distant = new Future<?>[ Trial.SIZE - firing ];
        private volatile boolean firedEarly;
        private final Runnable never = () -> firedEarly = true;

        private static Future<?> schedule(Runnable action, long delay) {
            return ((ScheduledExecutorService)Pools.pool)
                .schedule(action, delay, TimeUnit.NANOSECONDS);
        }

        private void scheduleNear(int number, long delay) {
            long due = System.nanoTime() + delay;
            schedule(() -> {
                if (System.nanoTime() < due) firedEarly = true;
                Tally.task(number);
            }, delay);
        }

        @Override
        public long run() throws InterruptedException {
            Tally.open(firing, 1);
            SplittableRandom random = new SplittableRandom(Trial.SEED);
            for (int i = 0, near = firing; i < distant.length; i++) {
                distant[i] = schedule(never, HOUR + random.nextLong(HOUR));
                if (near-- > 0) scheduleNear(near, random.nextLong(MILLISECOND));
            }
            long cancelled = 0;
            for (int i = 0; i < distant.length; i++) {
                if (distant[i].cancel(false)) cancelled++;
                distant[i] = null;
            }
            Tally.await();
            return cancelled + firing;
        }

        @Override
        public void check() {
            Trial.require(!firedEarly, "a timer fired early");
            Tally.check();
        }
    }
}
