using System.Buffers.Binary;
using System.IO.Pipes;

namespace Nsp;

/// <summary>On Windows: a named pipe that only this user can open. Each message follows its length.</summary>
sealed class PipeChannel(NamedPipeServerStream pipe) : IChannel
{
    const int BufferBytes = 1 << 20;

    readonly object sending = new();

    public bool IsClosed { get; private set; }

    /// <summary>Throws if another process has taken the name.</summary>
    public static void Listen(Action<IChannel> serve)
    {
        var waiting = NewInstance(PipeOptions.FirstPipeInstance);
        Background.Run("nsp-listener", () =>
        {
            while (true)
            {
                try
                {
                    waiting.WaitForConnection();
                }
                catch (IOException)
                {
                    // The client has left already, which its session will find.
                }
                // The next instance comes first, so that the name is never free for another to take.
                (var taken, waiting) = (waiting, NewInstance(PipeOptions.None));
                Background.Run("nsp-session", () => serve(new PipeChannel(taken)));
            }
        });
    }

    // A pipe that is not asynchronous cannot be written while a read waits.
    static NamedPipeServerStream NewInstance(PipeOptions options) =>
        new(
            $"nsp-clr-{Environment.ProcessId}.sock", PipeDirection.InOut, NamedPipeServerStream.MaxAllowedServerInstances,
            PipeTransmissionMode.Byte, options | PipeOptions.Asynchronous | PipeOptions.CurrentUserOnly, BufferBytes,
            BufferBytes
        );

    public ReadOnlyMemory<byte>? Receive()
    {
        try
        {
            byte[] length = new byte[sizeof(int)];
            pipe.ReadExactly(length);
            byte[] message = new byte[BinaryPrimitives.ReadInt32BigEndian(length)];
            pipe.ReadExactly(message);
            return message;
        }
        catch (IOException)
        {
            return null;
        }
    }

    public void Send(ReadOnlySpan<byte> message)
    {
        byte[] framed = Json.Joined(stackalloc byte[sizeof(int)], message, []);
        BinaryPrimitives.WriteInt32BigEndian(framed, message.Length);
        try
        {
            lock (sending)
                pipe.Write(framed, 0, framed.Length);
        }
        catch (Exception error) when (error is IOException or ObjectDisposedException)
        {
            // The daemon has gone, which the next read finds too.
        }
    }

    public void Dispose()
    {
        IsClosed = true;
        pipe.Dispose();
    }
}
