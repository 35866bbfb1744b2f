/** The counterpart of sleepers.c, without the memory: the heap is resident beforehand. */
final class Sleepers
{
    static String measure(int tasks)
    {
        WarmUp.untilCompiled(() -> run("compiling", 10_000, 10));
        return "{" + run("cold", tasks, 800) + ", " + run("warm", tasks, 800) + "}";
    }

    private static String run(String name, int tasks, long milliseconds)
    {
        long cpuStart = cpuTime();
        long start = System.nanoTime();
        Group.run(tasks, index -> Thread.sleep(milliseconds));
        return String.format("\"%s_ns\": %s, \"%s_cpu_ns\": %s", name, System.nanoTime() - start,
                             name, cpuTime() - cpuStart);
    }

    private static long cpuTime()
    {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos();
    }
}
