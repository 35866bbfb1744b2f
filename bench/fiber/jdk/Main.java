/** One measurement of the JDK's virtual threads. Flags and output match fiber-rondo's. */
final class Main
{
    public static void main(String[] arguments)
    {
        Measurement.printAndExit(() -> measure(new Flags(arguments)));
    }

    private static String measure(Flags flags)
    {
        String name = flags.text("--measure", "start");
        int tasks = flags.count("--tasks", 1000);
        int workers = flags.count("--workers", Runtime.getRuntime().availableProcessors());
        long duration = flags.time("--duration", "1s");
        if (!flags.text("--variant", "default").equals("default"))
            throw new IllegalArgumentException("the only variant is default");
        flags.refuseUnread();

        System.setProperty("jdk.virtualThreadScheduler.parallelism", Integer.toString(workers));
        System.setProperty("jdk.trackAllThreads", "false"); // a set that only thread dumps need
        String[] figures = new String[1];
        Group.run(1, index -> figures[0] = measure(name, tasks, duration));
        return figures[0];
    }

    private static String measure(String name, int tasks, long duration) throws Exception
    {
        if (name.equals("sleepers"))
            return Sleepers.measure(tasks);
        if (name.equals("echo"))
            return new Echo(tasks).measure(duration);
        return Turns.named(name, tasks).measure(duration);
    }
}
