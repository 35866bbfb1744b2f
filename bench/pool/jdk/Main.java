/** One measurement of one of the JDK's pools. Flags and output match the native contenders'. */
final class Main
{
    public static void main(String[] arguments)
    {
        Measurement.printAndExit(() -> measure(new Settings(arguments)));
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
