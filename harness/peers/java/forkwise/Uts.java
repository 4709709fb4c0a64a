package forkwise;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** Unbalanced tree search, as workloads/uts.c. */
@SuppressWarnings("serial")
final class Uts extends Task {
    private static final boolean GEOMETRIC = Trial.SIZE == 1;
    private static final int SEED = GEOMETRIC ? 19 : Trial.SIZE == 3 ? 42 : 7;
    private static final double FERTILE = Trial.SIZE == 3 ? 0.124875 : 0.200014;
    private static final int CHILDREN = Trial.SIZE == 3 ? 8 : 5;
    private static final double LOG_OF_ONE_MORE_CHILD = Math.log(1 - 1.0 / (1 + 4));

    private static final class Hasher {
        final ByteBuffer message = ByteBuffer.allocate(24);
        final MessageDigest sha1;

        Hasher() {
            try {
                sha1 = MessageDigest.getInstance("SHA-1");
            } catch (NoSuchAlgorithmException missing) {
                throw new UnsupportedOperationException(missing);
            }
        }

        byte[] digest(byte[] prefix, int number) {
            message.put(0, prefix).putInt(prefix.length, number);
            sha1.update(message.array(), 0, prefix.length + 4);
            return sha1.digest();
        }
    }

    private static final ThreadLocal<Hasher> HASHER = ThreadLocal.withInitial(Hasher::new);

    private final byte[] parent;
    private final int index, depth;

    Uts(byte[] parent, int index, int depth) {
        this.parent = parent;
        this.index = index;
        this.depth = depth;
    }

    private int childrenOf(byte[] state) {
        double uniform = (ByteBuffer.wrap(state).getInt(16) & Integer.MAX_VALUE) / 0x1p31;
        if (!GEOMETRIC) return depth == 0 ? 2000 : uniform < FERTILE ? CHILDREN : 0;
        if (depth >= 10) return 0;
        return Math.min((int)(Math.log(1 - uniform) / LOG_OF_ONE_MORE_CHILD), 100);
    }

    @Override
    long count() {
        Hasher hasher = HASHER.get();
        byte[] state =
            depth == 0 ? hasher.digest(new byte[16], SEED) : hasher.digest(parent, index);
        Task newest = null;
        for (int i = 0, count = childrenOf(state); i < count; i++) {
            newest = new Uts(state, i, depth + 1).forkAfter(newest);
        }
        return 1 + finishAll(newest);
    }
}
