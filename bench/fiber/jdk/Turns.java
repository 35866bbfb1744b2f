import java.util.concurrent.Semaphore;

/** The counterpart of turns.c. */
final class Turns
{
    private static final int TURNS = 10_000;
    private static final Semaphore[] TURN_OF = {new Semaphore(1), new Semaphore(0)};

    private final int count;
    private final Group.Task task;
    private final int steps;
    private double timeEach;

    private Turns(int count, Group.Task task, int steps)
    {
        this.count = count;
        this.task = task;
        this.steps = steps;
    }

    static Turns named(String name, int tasks)
    {
        if (name.equals("start"))
            return new Turns(tasks, index -> {}, 1);
        if (name.equals("start-and-yield"))
            return new Turns(tasks, index -> Thread.yield(), 1);
        if (name.equals("yield"))
            return new Turns(2, index -> keepYielding(), TURNS);
        if (name.equals("hand-over"))
            return new Turns(2, Turns::keepHandingOver, TURNS);
        throw new IllegalArgumentException("no measurement " + name);
    }

    String measure(long duration)
    {
        WarmUp.untilCompiled(() -> time(WarmUp.ROUND));
        WarmUp.untilUndisturbed(() -> time(duration));
        return "{\"each_ns\": " + timeEach + "}";
    }

    private void time(long duration)
    {
        long start = System.nanoTime();
        long tasks = 0;
        do {
            Group.run(count, task);
            tasks += count;
        } while (System.nanoTime() - start < duration);
        timeEach = (double)(System.nanoTime() - start) / tasks / steps;
    }

    private static void keepYielding()
    {
        for (int i = 0; i < TURNS; i++)
            Thread.yield();
    }

    private static void keepHandingOver(int index)
    {
        for (int i = 0; i < TURNS; i++) {
            TURN_OF[index].acquireUninterruptibly();
            TURN_OF[1 - index].release();
        }
    }
}
