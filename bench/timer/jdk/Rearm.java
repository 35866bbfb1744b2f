import java.lang.management.ManagementFactory;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** The counterpart of rearm.c, without CPU time: a JVM counts its own in steps of 10 ms. */
final class Rearm
{
    private static final int BATCH = 256;
    private static final long SHORTEST_DELAY = TimeUnit.MINUTES.toNanos(10);
    private static final long LONGEST_DELAY = TimeUnit.HOURS.toNanos(1);
    // A Callable saves the wrapper that the pool would put around a Runnable.
    private static final Callable<Void> NOTHING = () -> null;

    private final ScheduledExecutorService pool;
    private final Future<?>[] timers;
    private final int[] picked = new int[BATCH];
    private final SplittableRandom random = new SplittableRandom(0);
    private double timePerPair;

    Rearm(ScheduledExecutorService pool, int pending)
    {
        this.pool = pool;
        timers = new Future<?>[ pending ];
    }

    String measure(long duration)
    {
        long before = liveBytes();
        for (int i = 0; i < timers.length; i++)
            arm(i);
        double bytesEach = (double)(liveBytes() - before) / timers.length;
        return "{\"bytes_each\": " + bytesEach + ", \"hot_ns\": " + measurePick(1, duration) +
            ", \"random_ns\": " + measurePick(timers.length, duration) + "}";
    }

    /** As the collector left it, since a thread's next allocation claims megabytes at once. */
    private static long liveBytes()
    {
        System.gc();
        return ManagementFactory.getMemoryPoolMXBeans()
            .stream()
            .map(area -> area.getCollectionUsage())
            .filter(Objects::nonNull)
            .mapToLong(usage -> usage.getUsed())
            .sum();
    }

    private double measurePick(int choices, long duration)
    {
        WarmUp.untilCompiled(() -> runRound(choices, WarmUp.ROUND));
        WarmUp.untilUndisturbed(() -> runRound(choices, duration));
        return timePerPair;
    }

    private void runRound(int choices, long duration)
    {
        long pairs = 0;
        long start = System.nanoTime();
        long elapsed;
        do {
            rearmBatch(choices);
            pairs += BATCH;
            elapsed = System.nanoTime() - start;
        } while (elapsed < duration);
        timePerPair = (double)elapsed / pairs;
    }

    /** The handles are touched first, so that the misses in our own table overlap. */
    private void rearmBatch(int choices)
    {
        for (int i = 0; i < BATCH; i++) {
            picked[i] = random.nextInt(choices);
            Objects.requireNonNull(timers[picked[i]]);
        }
        for (int index : picked) {
            if (!timers[index].cancel(false))
                throw new IllegalStateException("a timer fired, though none was due");
            arm(index);
        }
    }

    private void arm(int index)
    {
        long delay = SHORTEST_DELAY + random.nextLong(LONGEST_DELAY - SHORTEST_DELAY);
        timers[index] = pool.schedule(NOTHING, delay, TimeUnit.NANOSECONDS);
    }
}
