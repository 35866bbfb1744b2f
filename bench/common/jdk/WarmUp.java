import java.lang.management.ManagementFactory;

/** Keeps the JIT compiler out of the measurements. */
final class WarmUp
{
    static final long ROUND = 40_000_000;

    private static final int QUIET_ROUNDS = 3;
    private static final int MOST_ROUNDS = 50;
    private static final int MOST_TRIES = 5;
    private static final long QUIET_MILLISECONDS = 2;

    /** Repeats a short round until the compiler has nothing left to do. */
    static void untilCompiled(Runnable round)
    {
        for (int i = 0, quiet = 0; i < MOST_ROUNDS && quiet < QUIET_ROUNDS; i++)
            quiet = runsUndisturbed(round) ? quiet + 1 : 0;
    }

    /** Runs the measured round again if the compiler took a CPU from it. */
    static void untilUndisturbed(Runnable round)
    {
        for (int i = 0; i < MOST_TRIES; i++)
            if (runsUndisturbed(round))
                return;
    }

    private static boolean runsUndisturbed(Runnable round)
    {
        var compiler = ManagementFactory.getCompilationMXBean();
        long before = compiler.getTotalCompilationTime();
        round.run();
        return compiler.getTotalCompilationTime() - before < QUIET_MILLISECONDS;
    }
}
