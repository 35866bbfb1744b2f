import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** The counterpart of one_shots.c. Its CPU use is that of the pool's thread alone. */
final class OneShots
{
    private static final long LEAD = 5_000_000;
    // Close enough together that one round takes the pool's code past the compiler's threshold.
    private static final long WARM_UP_GAP = 2_000;

    private final ScheduledExecutorService pool;
    private final long poolThread;
    private final Semaphore roundEnded = new Semaphore(0);

    // Of the last round.
    private long[] lateness;
    private int fired;
    private double cpuPercent;

    OneShots(ScheduledExecutorService pool)
    {
        this.pool = pool;
        poolThread = CompletableFuture.supplyAsync(OneShots::threadId, pool).join();
    }

    /** Its replacement needs Java 19. */
    @SuppressWarnings("deprecation") private static long threadId()
    {
        return Thread.currentThread().getId();
    }

    String measure(long duration, long gap)
    {
        WarmUp.untilCompiled(() -> runRound(WarmUp.ROUND, WARM_UP_GAP));
        WarmUp.untilUndisturbed(() -> runRound(duration, gap));

        Arrays.sort(lateness);
        long early = Arrays.stream(lateness).filter(sample -> sample < 0).count();
        return "{\"p50_ns\": " + lateness[fired / 2] +
            ", \"p99_ns\": " + lateness[(int)(fired * 0.99)] + ", \"cpu_percent\": " + cpuPercent +
            ", \"early_percent\": " + 100.0 * early / fired + "}";
    }

    private void runRound(long duration, long gap)
    {
        lateness = new long[Math.toIntExact(duration / (gap + gap / 2) + 1)];
        fired = 0;
        armInARow(gap);
        long cpuBefore = poolCpuTime();
        long start = System.nanoTime();
        roundEnded.acquireUninterruptibly();
        cpuPercent = 100.0 * (poolCpuTime() - cpuBefore) / (System.nanoTime() - start);
    }

    private void armInARow(long gap)
    {
        var random = new SplittableRandom(0);
        long due = System.nanoTime() + LEAD;
        for (int i = 0; i < lateness.length; i++) {
            due = Math.max(due, System.nanoTime()) + gap + random.nextLong(gap);
            armAt(due);
        }
    }

    private void armAt(long due)
    {
        pool.schedule(() -> recordFiring(due), due - System.nanoTime(), TimeUnit.NANOSECONDS);
    }

    private Void recordFiring(long due)
    {
        long now = System.nanoTime();
        lateness[fired++] = now - due;
        if (fired == lateness.length)
            roundEnded.release();
        return null;
    }

    private long poolCpuTime()
    {
        return ManagementFactory.getThreadMXBean().getThreadCpuTime(poolThread);
    }
}
