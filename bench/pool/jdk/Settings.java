/** What the flags ask for. Times are nanoseconds. */
final class Settings
{
    final String measure;
    final String variant;
    final int submitters;
    final int workers;
    final int capacity;
    final long duration;
    final long gap;
    final boolean pinned;

    Settings(String[] arguments)
    {
        var flags = new Flags(arguments);
        measure = flags.text("--measure", "throughput");
        variant = flags.text("--variant", "array");
        submitters = flags.count("--submitters", 1);
        workers = flags.count("--workers", Runtime.getRuntime().availableProcessors());
        capacity = flags.count("--capacity", 1024);
        duration = flags.time("--duration", "1s");
        gap = flags.time("--gap", "5us");
        pinned = flags.isOn("--pinned");
        flags.refuseUnread();
    }
}
