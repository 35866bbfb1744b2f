import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;

/** One measurement of CompletableFuture. Flags and output match the native contenders'. */
final class Main
{
    public static void main(String[] arguments)
    {
        Measurement.printAndExit(() -> measure(new Flags(arguments)));
    }

    private static String measure(Flags flags)
    {
        String variant = flags.text("--variant", "fork-join");
        int workers = flags.count("--workers", Runtime.getRuntime().availableProcessors());
        int fanOut = flags.count("--fan-out", 0);
        long duration = flags.time("--duration", "1s");
        flags.refuseUnread();
        return new Timing(startPool(variant, workers), fanOut).measure(duration);
    }

    /** Not the common pool: on two CPUs, CompletableFuture would start a thread for each task. */
    private static Executor startPool(String variant, int workers)
    {
        if (variant.equals("fork-join"))
            return new ForkJoinPool(workers);
        if (variant.equals("linked"))
            return Executors.newFixedThreadPool(workers);
        throw new IllegalArgumentException("no variant " + variant);
    }
}
