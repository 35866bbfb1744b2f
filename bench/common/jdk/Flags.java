import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;

/** The flags, each written as --name or --name=value. Times are nanoseconds. */
final class Flags
{
    private static final Pattern TIME = Pattern.compile("([0-9.]+)(ns|us|ms|s)");
    private static final Map<String, Double> UNITS =
        Map.of("ns", 1.0, "us", 1e3, "ms", 1e6, "s", 1e9);

    private final Map<String, String> unread = new HashMap<>();

    Flags(String[] arguments)
    {
        for (String argument : arguments) {
            String[] parts = argument.split("=", 2);
            unread.put(parts[0], parts.length > 1 ? parts[1] : "");
        }
    }

    void refuseUnread()
    {
        if (!unread.isEmpty())
            throw new IllegalArgumentException("unknown flags " + unread.keySet());
    }

    boolean isOn(String flag)
    {
        return unread.remove(flag) != null;
    }

    String text(String flag, String otherwise)
    {
        String value = unread.remove(flag);
        return value != null ? value : otherwise;
    }

    int count(String flag, int otherwise)
    {
        return Integer.parseInt(text(flag, Integer.toString(otherwise)));
    }

    long time(String flag, String otherwise)
    {
        var time = TIME.matcher(text(flag, otherwise));
        if (!time.matches())
            throw new IllegalArgumentException(flag + " takes a time with its unit");
        return Math.round(Double.parseDouble(time.group(1)) * UNITS.get(time.group(2)));
    }
}
