import java.util.concurrent.ScheduledThreadPoolExecutor;

/** One measurement of the JDK's scheduled pool. Flags and output match the native contenders'. */
final class Main
{
    public static void main(String[] arguments)
    {
        Measurement.printAndExit(() -> measure(new Flags(arguments)));
    }

    private static String measure(Flags flags)
    {
        String measure = flags.text("--measure", "rearm");
        String variant = flags.text("--variant", "default");
        int pending = flags.count("--pending", 1_000_000);
        long duration = flags.time("--duration", "1s");
        long gap = flags.time("--gap", "1ms");
        flags.refuseUnread();

        if (!variant.equals("default"))
            throw new IllegalArgumentException("no variant " + variant);
        if (measure.equals("rearm"))
            return new Rearm(startPool(), pending).measure(duration);
        if (measure.equals("one-shots"))
            return new OneShots(startPool()).measure(duration, gap);
        throw new IllegalArgumentException("no measurement " + measure);
    }

    private static ScheduledThreadPoolExecutor startPool()
    {
        var pool = new ScheduledThreadPoolExecutor(1);
        // Otherwise a cancelled task stays in the queue until it is due.
        pool.setRemoveOnCancelPolicy(true);
        pool.prestartAllCoreThreads();
        return pool;
    }
}
