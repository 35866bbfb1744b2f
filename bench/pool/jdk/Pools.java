import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RecursiveAction;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;

/** The JDK's pools, each behind a function that submits the task with a given argument. */
final class Pools
{
    /** The variants: fork-join, or array or linked, which may end in -caller-runs. */
    static LongConsumer start(Settings settings, LongConsumer task)
    {
        if (settings.variant.equals("fork-join"))
            return forkJoinPool(settings, task);
        if (settings.variant.matches("(array|linked)(-caller-runs)?"))
            return threadPool(settings, task);
        throw new IllegalArgumentException("no variant " + settings.variant);
    }

    private static LongConsumer threadPool(Settings settings, LongConsumer task)
    {
        BlockingQueue<Runnable> queue = settings.variant.startsWith("array")
                                            ? new ArrayBlockingQueue<>(settings.capacity)
                                            : new LinkedBlockingQueue<>(settings.capacity);
        RejectedExecutionHandler whenFull = settings.variant.endsWith("-caller-runs")
                                                ? new ThreadPoolExecutor.CallerRunsPolicy()
                                                : Pools::waitForRoom;
        int threads = settings.workers;
        var pool = new ThreadPoolExecutor(threads, threads, 0, TimeUnit.SECONDS, queue, whenFull);
        pool.prestartAllCoreThreads();
        return argument -> pool.execute(() -> task.accept(argument));
    }

    private static void waitForRoom(Runnable task, ThreadPoolExecutor pool)
    {
        try {
            pool.getQueue().put(task);
        } catch (InterruptedException interruption) {
            throw new RejectedExecutionException(interruption);
        }
    }

    /** A RecursiveAction saves the wrapper that the pool would put around a Runnable. */
    @SuppressWarnings("serial")
    private static LongConsumer forkJoinPool(Settings settings, LongConsumer task)
    {
        boolean firstInFirstOut = true;
        var factory = ForkJoinPool.defaultForkJoinWorkerThreadFactory;
        var pool = new ForkJoinPool(settings.workers, factory, null, firstInFirstOut);
        return argument -> pool.execute(new RecursiveAction() {
            @Override protected void compute()
            {
                task.accept(argument);
            }
        });
    }
}
