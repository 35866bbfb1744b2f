import java.util.Arrays;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.LongConsumer;

/** The counterpart of latency.c, without CPU use: a JVM counts its own in steps of 10 ms. */
final class Latency
{
    private static final long WARM_UP_GAP = 5_000;
    // The count lies in the middle of an array, which keeps the submitter off its line.
    private static final int COUNT = 32;

    private final Settings settings;
    private final LongConsumer pool;
    private final Tally sent = new Tally();
    private final AtomicIntegerArray recorded = new AtomicIntegerArray(2 * COUNT);
    private final long[] delays;
    private long elapsed;

    Latency(Settings settings)
    {
        this.settings = settings;
        long mostTasks = settings.duration / settings.gap + WarmUp.ROUND / WARM_UP_GAP + 1;
        delays = new long[Math.toIntExact(mostTasks)];
        pool = Pools.start(settings, this::recordDelay);
    }

    String measure()
    {
        // Pinning comes after the threads have started, and before the compiler has to settle.
        runRound(WarmUp.ROUND, WARM_UP_GAP);
        if (settings.pinned)
            Affinity.reserveACpu();
        WarmUp.untilCompiled(() -> runRound(WarmUp.ROUND, WARM_UP_GAP));
        WarmUp.untilUndisturbed(() -> runRound(settings.duration, settings.gap));

        int count = recorded.get(COUNT);
        Arrays.sort(delays, 0, count);
        return "{\"p50_ns\": " + delays[count / 2] +
            ", \"p99_ns\": " + delays[(int)(count * 0.99)] +
            ", \"pace_percent\": " + 100.0 * count * settings.gap / elapsed + "}";
    }

    private void recordDelay(long sentAt)
    {
        long delay = System.nanoTime() - sentAt;
        delays[recorded.getAndIncrement(COUNT)] = delay;
        Tally.ofThisThread().add(1, sentAt);
    }

    private void runRound(long duration, long gap)
    {
        recorded.set(COUNT, 0);
        long start = System.nanoTime();
        long now = start;
        while (now < start + duration)
            now = submitAndSpinUntil(now + gap);
        Tally.await(sent);
        elapsed = now - start;
    }

    private long submitAndSpinUntil(long moment)
    {
        long now = System.nanoTime();
        pool.accept(now);
        sent.add(1, now);
        while (now < moment)
            now = System.nanoTime();
        return now;
    }
}
