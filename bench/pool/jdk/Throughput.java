import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Phaser;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;

/** The counterpart of throughput.c. */
final class Throughput
{
    private final Settings settings;
    private final LongConsumer pool;
    private final Phaser barrier;
    private final List<Tally> sent = new CopyOnWriteArrayList<>();
    private final List<Tally> ranByCallers = new CopyOnWriteArrayList<>();
    private volatile boolean stop;

    // Of the last round.
    private long elapsed;
    private long tasks;
    private long byCallers;

    Throughput(Settings settings)
    {
        this.settings = settings;
        pool = Pools.start(settings, number -> Tally.ofThisThread().add(1, number));
        barrier = new Phaser(settings.submitters + 1);
    }

    String measure()
    {
        for (int i = 0; i < settings.submitters; i++)
            new Thread(this::runSubmitter).start();
        WarmUp.untilCompiled(() -> runRound(WarmUp.ROUND));
        WarmUp.untilUndisturbed(() -> runRound(settings.duration));

        String share = ", \"caller_ran_percent\": " + 100.0 * byCallers / tasks;
        return "{\"million_per_s\": " + 1e3 * tasks / elapsed + (byCallers > 0 ? share : "") + "}";
    }

    private void runRound(long duration)
    {
        long sentBefore = Tally.total(sent).tasks();
        long byCallersBefore = Tally.total(ranByCallers).tasks();
        long start = System.nanoTime();
        submitUntil(start + duration);
        Tally.await(Tally.total(sent));
        elapsed = System.nanoTime() - start;
        tasks = Tally.total(sent).tasks() - sentBefore;
        byCallers = Tally.total(ranByCallers).tasks() - byCallersBefore;
    }

    private void submitUntil(long end)
    {
        stop = false;
        barrier.arriveAndAwaitAdvance();
        while (System.nanoTime() < end)
            LockSupport.parkNanos(end - System.nanoTime());
        stop = true;
        barrier.arriveAndAwaitAdvance();
    }

    private void runSubmitter()
    {
        var own = new Tally();
        sent.add(own);
        ranByCallers.add(Tally.ofThisThread());
        while (true) {
            barrier.arriveAndAwaitAdvance();
            while (!stop)
                submitSome(own);
            barrier.arriveAndAwaitAdvance();
        }
    }

    /** A method of its own, so that the end of a round does not throw its compiled code away. */
    private void submitSome(Tally own)
    {
        final int count = 16;
        long first = own.tasks();
        long sum = 0;
        for (int i = 0; i < count; i++) {
            pool.accept(first + i);
            sum += first + i;
        }
        own.add(count, sum);
    }
}
