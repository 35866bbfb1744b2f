import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.LockSupport;

/** A count of tasks and the sum of their arguments, which one thread writes and any may read. */
final class Tally
{
    // The two numbers lie in the middle of an array, which keeps other threads off their line.
    private static final int TASKS = 16;
    private static final int SUM = 17;
    private static final int PADDED_LENGTH = 34;

    private static final long POLL_INTERVAL = 100_000;
    private static final Queue<Tally> ALL_THREADS = new ConcurrentLinkedQueue<>();
    private static final ThreadLocal<Tally> THIS_THREAD = ThreadLocal.withInitial(() -> {
        var tally = new Tally();
        ALL_THREADS.add(tally);
        return tally;
    });

    private final AtomicLongArray cells = new AtomicLongArray(PADDED_LENGTH);

    /** The tasks that this thread has run. */
    static Tally ofThisThread()
    {
        return THIS_THREAD.get();
    }

    static Tally total(Iterable<Tally> tallies)
    {
        var total = new Tally();
        for (Tally tally : tallies)
            total.add(tally.tasks(), tally.cells.getOpaque(SUM));
        return total;
    }

    /** Waits for all that has ever been submitted, and throws unless exactly that has run. */
    static void await(Tally submitted)
    {
        while (total(ALL_THREADS).tasks() < submitted.tasks())
            LockSupport.parkNanos(POLL_INTERVAL);
        Tally ran = total(ALL_THREADS);
        if (ran.tasks() != submitted.tasks() || ran.cells.get(SUM) != submitted.cells.get(SUM))
            throw new IllegalStateException("the tasks that ran are not those submitted");
    }

    void add(long tasks, long sum)
    {
        cells.setOpaque(SUM, cells.getPlain(SUM) + sum);
        cells.setRelease(TASKS, cells.getPlain(TASKS) + tasks);
    }

    long tasks()
    {
        return cells.getAcquire(TASKS);
    }
}
