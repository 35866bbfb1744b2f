import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;

/** The flags, each written as --name or --name=value. Times are nanoseconds. */
final class Settings
{
    private static final Pattern TIME = Pattern.compile("([0-9.]+)(ns|us|ms|s)");
    private static final Map<String, Double> UNITS =
        Map.of("ns", 1.0, "us", 1e3, "ms", 1e6, "s", 1e9);

    private final Map<String, String> unread = new HashMap<>();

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
        for (String argument : arguments) {
            String[] parts = argument.split("=", 2);
            unread.put(parts[0], parts.length > 1 ? parts[1] : "");
        }
        measure = text("--measure", "throughput");
        variant = text("--variant", "array");
        submitters = count("--submitters", 1);
        workers = count("--workers", Runtime.getRuntime().availableProcessors());
        capacity = count("--capacity", 1024);
        duration = time("--duration", "1s");
        gap = time("--gap", "5us");
        pinned = unread.remove("--pinned") != null;
        if (!unread.isEmpty())
            throw new IllegalArgumentException("unknown flags " + unread.keySet());
    }

    private String text(String flag, String otherwise)
    {
        String value = unread.remove(flag);
        return value != null ? value : otherwise;
    }

    private int count(String flag, int otherwise)
    {
        return Integer.parseInt(text(flag, Integer.toString(otherwise)));
    }

    private long time(String flag, String otherwise)
    {
        var time = TIME.matcher(text(flag, otherwise));
        if (!time.matches())
            throw new IllegalArgumentException(flag + " takes a time with its unit");
        return Math.round(Double.parseDouble(time.group(1)) * UNITS.get(time.group(2)));
    }
}
