/** One measurement of one of the JDK's pools. Flags and output match the native contenders'. */
final class Main
{
    public static void main(String[] arguments)
    {
        // The workers never end, so a failure on any thread has to end the process.
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
            failure.printStackTrace();
            Runtime.getRuntime().halt(1);
        });
        System.out.println(measure(new Settings(arguments)));
        System.exit(0);
    }

    private static String measure(Settings settings)
    {
        if (settings.measure.equals("throughput"))
            return new Throughput(settings).measure();
        if (settings.measure.equals("latency"))
            return new Latency(settings).measure();
        throw new IllegalArgumentException("no measurement " + settings.measure);
    }
}
