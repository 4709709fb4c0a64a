package forkwise;

import java.util.SplittableRandom;
import java.util.concurrent.*;
import java.util.concurrent.locks.LockSupport;

/** flat, events and latency. */
@SuppressWarnings("serial")
final class Submissions {
    /** A ForkJoinPool takes this as it is, where a plain Runnable would cost it a wrapper. */
    private abstract static class Job extends ForkJoinTask<Void> implements Runnable {
        @Override
        public final Void getRawResult() {
            return null;
        }

        @Override
        protected final void setRawResult(Void nothing) {}

        /** Nobody joins it, so it is never marked as done, which saves an atomic write. */
        @Override
        protected final boolean exec() {
            run();
            return false;
        }

        final void submitUntilAccepted() {
            while (true) {
                try {
                    Pools.pool.execute(this);
                    return;
                } catch (RejectedExecutionException full) {
                    Thread.yield();
                }
            }
        }
    }

    /** Java has no batch submission, so `batch` changes nothing. */
    static final class Flat implements Workload {
        private static final int PRODUCERS = Trial.number("producers");

        private static final class Item extends Job {
            private final int number;

            Item(int number) { this.number = number; }

            @Override
            public void run() {
                Trial.work();
                Tally.task(number);
            }
        }

        /** The caller is the first producer. The others' threads start in the first run, and stay. */
        private final Semaphore[] go = new Semaphore[PRODUCERS];
        private final Semaphore produced = new Semaphore(0);

        private void startProducer(int index) {
            go[index] = new Semaphore(0);
            Runnable inEachRun = () -> {
                while (true) {
                    go[index].acquireUninterruptibly();
                    produce(index);
                    produced.release();
                }
            };
            Thread thread = new Thread(null, inEachRun, "producer", 1 << 20);
            thread.setDaemon(true);
            thread.start();
        }

        private void produce(int index) {
            for (int child = 2 * index + 1; child <= 2 * index + 2 && child < PRODUCERS; child++) {
                go[child].release();
            }
            for (int left = (Trial.SIZE - index + PRODUCERS - 1) / PRODUCERS; left-- > 0;) {
                new Item(index + left * PRODUCERS).submitUntilAccepted();
            }
        }

        @Override
        public long run() throws InterruptedException {
            for (int i = 1; i < PRODUCERS && go[i] == null; i++) startProducer(i);
            Tally.open(Trial.SIZE, PRODUCERS);
            produce(0);
            produced.acquire(PRODUCERS - 1);
            Tally.await();
            return Trial.SIZE;
        }

        @Override
        public void check() {
            Tally.check();
        }
    }

    static final class Events implements Workload {
        private static final int CHAINS = Trial.number("chains"), MOST_TIMED_HOPS = 200_000;

        /**
         * Its one task in flight is itself. The padding keeps chains off each other's cache lines.
         */
        private static final class Chain extends Job {
            long pad0, pad1, pad2, pad3, pad4, pad5, pad6, pad7;
            long hopsLeft, hopsRun, submittedAt;
            long pad8, pad9, pad10, pad11, pad12, pad13, pad14, pad15;
            long[] waits; // null unless waits are being measured
            int firstWait;
            CountDownLatch ended;
            RejectedExecutionException refusal;

            @Override
            public void run() {
                if (waits != null)
                    waits[firstWait + (int)hopsRun] = System.nanoTime() - submittedAt;
                Trial.work();
                hopsRun++;
                try {
                    if (--hopsLeft > 0) {
                        if (waits != null) submittedAt = System.nanoTime();
                        Pools.pool.execute(this);
                        return;
                    }
                } catch (RejectedExecutionException full) {
                    refusal = full;
                }
                ended.countDown();
            }
        }

        private static long runChains(int hops, long[] waits) throws InterruptedException {
            Chain[] chains = new Chain[Math.min(hops, CHAINS)];
            CountDownLatch ended = new CountDownLatch(chains.length);
            for (int i = 0, place = 0; i < chains.length; i++) {
                Chain chain = chains[i] = new Chain();
                chain.hopsLeft = (hops - i + CHAINS - 1) / CHAINS;
                chain.waits = waits;
                chain.firstWait = place;
                chain.ended = ended;
                chain.submittedAt = System.nanoTime();
                place += (int)chain.hopsLeft;
                chain.submitUntilAccepted();
            }
            ended.await();
            long hopsRun = 0;
            for (Chain chain : chains) {
                if (chain.refusal != null) throw chain.refusal;
                hopsRun += chain.hopsRun;
            }
            return hopsRun;
        }

        @Override
        public long run() throws InterruptedException {
            return runChains(Trial.SIZE, null);
        }

        /** The first such run takes a branch that the JIT had left out; the second is reported. */
        @Override
        public void report() throws InterruptedException {
            long[] waits = new long[Math.min(Trial.SIZE, MOST_TIMED_HOPS)];
            for (int i = 0; i < 2; i++) {
                Trial.require(runChains(waits.length, waits) == waits.length, "a hop was lost");
            }
            Trial.reportWaits(waits);
        }
    }

    static final class Latency implements Workload {
        private static final long SLEEP_MARGIN_NS = 200_000;

        private final long[] due = new long[Trial.SIZE], waits = new long[Trial.SIZE];

        Latency() {
            SplittableRandom random = new SplittableRandom(Trial.SEED);
            double time = 0, interval = Trial.number("interval_ns");
            for (int number = Trial.SIZE; number-- > 0;) {
                time -= Math.log(1 - random.nextDouble()) * interval;
                due[number] = (long)time;
            }
        }

        private void arriveAt(long time, int number) {
            for (long left; (left = time - System.nanoTime()) > 0;) {
                if (left > SLEEP_MARGIN_NS) {
                    LockSupport.parkNanos(left - SLEEP_MARGIN_NS);
                } else {
                    Thread.yield();
                }
            }
            new Job() {
                @Override
                public void run() {
                    waits[number] = System.nanoTime() - time;
                    Trial.work();
                    Tally.task(number);
                }
            }.submitUntilAccepted();
        }

        @Override
        public long run() throws InterruptedException {
            Tally.open(Trial.SIZE, 1);
            long start = System.nanoTime();
            for (int number = Trial.SIZE; number-- > 0;) arriveAt(start + due[number], number);
            Tally.await();
            return Trial.SIZE;
        }

        @Override
        public void check() {
            Tally.check();
        }

        @Override
        public void report() {
            Trial.reportWaits(waits);
        }
    }
}
