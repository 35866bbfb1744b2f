import java.lang.management.ManagementFactory;
import java.util.concurrent.Executor;

/** The counterpart of timing.c. */
final class Timing
{
    private static final int MOST_FUTURES_WHILE_COMPILING = 1000;

    private final Rounds small;
    private final Rounds full;
    private double timeEach;
    private double cpuPercent;

    Timing(Executor pool, int fanOut)
    {
        small = new Rounds(pool, Math.min(fanOut, MOST_FUTURES_WHILE_COMPILING));
        full = new Rounds(pool, fanOut);
    }

    String measure(long duration)
    {
        WarmUp.untilCompiled(() -> time(small, WarmUp.ROUND));
        time(full, duration / 2);
        WarmUp.untilUndisturbed(() -> time(full, duration));
        return "{\"each_ns\": " + timeEach + ", \"cpu_percent\": " + cpuPercent + "}";
    }

    private void time(Rounds rounds, long duration)
    {
        long cpuStart = cpuTime();
        long start = System.nanoTime();
        long futures = rounds.run(duration);
        double elapsed = System.nanoTime() - start;
        timeEach = elapsed / futures;
        cpuPercent = 100 * (cpuTime() - cpuStart) / elapsed;
    }

    /** Of the Java threads, so without the collector's: the process's counts in steps of 10 ms. */
    private static long cpuTime()
    {
        var threads = ManagementFactory.getThreadMXBean();
        long total = 0;
        for (long id : threads.getAllThreadIds())
            total += Math.max(0, threads.getThreadCpuTime(id));
        return total;
    }
}
