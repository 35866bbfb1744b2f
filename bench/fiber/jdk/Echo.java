import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.Arrays;
import java.util.stream.LongStream;

/** The counterpart of echo.c, on blocking channels with direct buffers. */
final class Echo
{
    private static final int MESSAGE_SIZE = 64;

    private final SocketChannel[] clients;
    private final SocketChannel[] servers;
    private final long[][] delaysOf;

    Echo(int count) throws IOException
    {
        clients = new SocketChannel[count];
        servers = new SocketChannel[count];
        delaysOf = new long[count][];
        try (var listener = ServerSocketChannel.open()) {
            listener.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            for (int i = 0; i < count; i++) {
                clients[i] = withoutDelay(SocketChannel.open(listener.getLocalAddress()));
                servers[i] = withoutDelay(listener.accept());
            }
        }
    }

    String measure(long duration)
    {
        for (SocketChannel server : servers)
            Thread.startVirtualThread(() -> serve(server));
        WarmUp.untilCompiled(() -> run(WarmUp.ROUND));
        WarmUp.untilUndisturbed(() -> run(duration));
        long[] delays = Arrays.stream(delaysOf).flatMapToLong(Arrays::stream).sorted().toArray();
        return String.format("{\"thousand_per_s\": %s, \"p50_ns\": %s, \"p99_ns\": %s}",
                             1e6 * delays.length / duration, delays[delays.length / 2],
                             delays[(int)(delays.length * 0.99)]);
    }

    private void run(long duration)
    {
        long start = System.nanoTime() + duration / 2;
        Group.run(clients.length, i -> delaysOf[i] = ask(clients[i], start, duration));
    }

    private static SocketChannel withoutDelay(SocketChannel channel) throws IOException
    {
        return channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
    }

    private static ByteBuffer receive(SocketChannel channel, ByteBuffer message) throws IOException
    {
        for (message.clear(); message.hasRemaining();)
            if (channel.read(message) < 0)
                throw new IOException("the connection has ended");
        return message.flip();
    }

    private static void serve(SocketChannel channel)
    {
        var message = ByteBuffer.allocateDirect(MESSAGE_SIZE);
        try {
            for (;;)
                channel.write(receive(channel, message));
        } catch (IOException failure) {
            throw new IllegalStateException(failure);
        }
    }

    private static long[] ask(SocketChannel channel, long start, long duration) throws IOException
    {
        var delays = LongStream.builder();
        var request = ByteBuffer.allocateDirect(MESSAGE_SIZE);
        var reply = ByteBuffer.allocateDirect(MESSAGE_SIZE);
        for (long now = System.nanoTime() - start; now < duration;) {
            long sent = now;
            channel.write(request.clear().putLong(0, sent));
            if (receive(channel, reply).getLong(0) != sent)
                throw new IOException("a wrong reply");
            now = System.nanoTime() - start;
            if (sent >= 0)
                delays.add(now - sent);
        }
        return delays.build().toArray();
    }
}
