package forkwise;

/** fib, tree, skynet and nqueens. A call is a static method, so only a fork allocates. */
@SuppressWarnings("serial")
final class Trees {
    static final class Fib extends Task {
        private final int n;

        Fib(int n) { this.n = n; }

        @Override
        long count() {
            return fib(n);
        }

        private static long plain(int n) { return n < 2 ? n : plain(n - 1) + plain(n - 2); }

        private static long fib(int n) {
            if (n <= Trial.THRESHOLD) return plain(n);
            Fib left = new Fib(n - 1);
            left.fork();
            return fib(n - 2) + left.finish();
        }
    }

    static final class Leaves extends Task {
        private final int leaves;

        Leaves(int leaves) { this.leaves = leaves; }

        @Override
        long count() {
            return tree(leaves);
        }

        private static long tree(int leaves) {
            if (leaves == 1) {
                Trial.work();
                return 1;
            }
            Leaves left = new Leaves(leaves / 2);
            left.fork();
            return tree(leaves - leaves / 2) + left.finish();
        }
    }

    static final class Skynet extends Task {
        private final long index;
        private final int depth;

        Skynet(long index, int depth) {
            this.index = index;
            this.depth = depth;
        }

        @Override
        long count() {
            if (depth == 0) return index;
            Task newest = null;
            for (int i = 0; i < 10; i++) {
                newest = new Skynet(index * 10 + i, depth - 1).forkAfter(newest);
            }
            return finishAll(newest);
        }
    }

    static final class Queens extends Task {
        private final int rows, unused, rising, falling;

        Queens(int rows, int unused, int rising, int falling) {
            this.rows = rows;
            this.unused = unused;
            this.rising = rising;
            this.falling = falling;
        }

        private static long plain(int unused, int rising, int falling) {
            if (unused == 0) return 1;
            long found = 0;
            for (int legal = unused & ~(rising | falling); legal != 0; legal &= legal - 1) {
                int queen = legal & -legal;
                found += plain(unused ^ queen, (rising | queen) << 1, (falling | queen) >>> 1);
            }
            return found;
        }

        @Override
        long count() {
            if (rows <= Trial.THRESHOLD) return plain(unused, rising, falling);
            Task newest = null;
            for (int legal = unused & ~(rising | falling); legal != 0; legal &= legal - 1) {
                int queen = legal & -legal;
                newest = new Queens(rows - 1, unused ^ queen, (rising | queen) << 1,
                                    (falling | queen) >>> 1)
                             .forkAfter(newest);
            }
            return finishAll(newest);
        }
    }
}
