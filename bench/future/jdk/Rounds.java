import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** The counterpart of rounds.c. */
final class Rounds
{
    private static final int CALLS_BETWEEN_CLOCK_READINGS = 64;

    private final Executor pool;
    private final int fanOut;
    private long next = 1;

    Rounds(Executor pool, int fanOut)
    {
        this.pool = pool;
        this.fanOut = fanOut;
    }

    /** Returns how many futures ended. */
    long run(long duration)
    {
        long first = next;
        long start = System.nanoTime();
        do {
            next += fanOut > 0 ? fanOut(next) : callInTurn(next);
        } while (System.nanoTime() - start < duration);
        return next - first;
    }

    private int callInTurn(long first)
    {
        for (int i = 0; i < CALLS_BETWEEN_CLOCK_READINGS; i++)
            check(first + i, launch(first + i));
        return CALLS_BETWEEN_CLOCK_READINGS;
    }

    /** The array is new each time: an old one would keep dead futures from the young collector. */
    private int fanOut(long first)
    {
        var futures = new CompletableFuture<?>[ fanOut ];
        for (int i = 0; i < fanOut; i++)
            futures[i] = launch(first + i);
        CompletableFuture.allOf(futures).join();
        for (int i = 0; i < fanOut; i++)
            check(first + i, futures[i]);
        return fanOut;
    }

    private CompletableFuture<Integer> launch(long number)
    {
        return CompletableFuture.supplyAsync(() -> answer(number), pool);
    }

    private static int answer(long number)
    {
        return (int)(number & Integer.MAX_VALUE);
    }

    private static void check(long number, CompletableFuture<?> future)
    {
        if ((Integer)future.join() != answer(number))
            throw new IllegalStateException("future " + number + " has the wrong result");
    }
}
