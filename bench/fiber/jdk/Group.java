import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;

/** The counterpart of group.c. */
final class Group
{
    interface Task
    {
        void run(int index) throws Exception;
    }

    static void run(int count, Task task)
    {
        var unfinished = new AtomicInteger(count);
        var allDone = new Semaphore(0);
        for (int i = 0; i < count; i++) {
            int index = i;
            Thread.startVirtualThread(() -> {
                runMember(task, index);
                if (unfinished.decrementAndGet() == 0)
                    allDone.release();
            });
        }
        allDone.acquireUninterruptibly();
    }

    private static void runMember(Task task, int index)
    {
        try {
            task.run(index);
        } catch (Exception failure) {
            throw new IllegalStateException(failure);
        }
    }
}
