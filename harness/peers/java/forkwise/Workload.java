package forkwise;

/** The steps of fw_workload; the constructor is the set-up. */
interface Workload {
    /** Returns the answer, which the cell compares with what the C workload expects. */
    long run() throws Exception;

    default void reset() {}

    /** Throws if the result is wrong. */
    default void check() {}

    default void report() throws Exception {}
}
