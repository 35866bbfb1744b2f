import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;

/** Pins threads with taskset, since Java has no call for it. */
final class Affinity
{
    /** Gives this thread the first usable CPU, and all other threads the rest. */
    static void reserveACpu()
    {
        try {
            String process = Long.toString(ProcessHandle.current().pid());
            String thread = Path.of("/proc/thread-self").toRealPath().getFileName().toString();
            BigInteger usable = usableCpus();
            BigInteger first = BigInteger.ONE.shiftLeft(usable.getLowestSetBit());
            BigInteger rest = usable.equals(first) ? first : usable.andNot(first);
            taskset("-ap", rest, process);
            taskset("-p", first, thread);
        } catch (IOException | InterruptedException failure) {
            throw new IllegalStateException("cannot pin threads", failure);
        }
    }

    private static BigInteger usableCpus() throws IOException
    {
        String field = "Cpus_allowed:";
        for (String line : Files.readAllLines(Path.of("/proc/self/status")))
            if (line.startsWith(field))
                return new BigInteger(line.substring(field.length()).replaceAll("[\\s,]", ""), 16);
        throw new IOException("no " + field + " in /proc/self/status");
    }

    private static void taskset(String options, BigInteger cpus, String id)
        throws IOException, InterruptedException
    {
        var command = new ProcessBuilder("taskset", options, cpus.toString(16), id);
        if (command.redirectOutput(ProcessBuilder.Redirect.DISCARD).start().waitFor() != 0)
            throw new IOException(command.command() + " failed");
    }
}
