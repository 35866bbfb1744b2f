import java.util.function.Supplier;

/** The life of a contender's process. */
final class Measurement
{
    static void printAndExit(Supplier<String> figures)
    {
        // The workers never end, so a failure on any thread has to end the process.
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
            failure.printStackTrace();
            Runtime.getRuntime().halt(1);
        });
        System.out.println(figures.get());
        System.exit(0);
    }
}
