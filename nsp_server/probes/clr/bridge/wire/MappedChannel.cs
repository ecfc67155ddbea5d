using System.Buffers;

namespace Nsp;

/// <summary>The bridge's end of the memory-mapped channel, which `channel.py` describes.</summary>
sealed unsafe class MappedChannel(int peer) : IChannel
{
    const int Header = 64, Ring = 1 << 20, Lane = Header + Ring;
    const uint More = 1u << 31;

    readonly byte* memory = Native.Map(peer, 2 * Lane);
    readonly object sending = new();
    uint sent, received;

    public bool IsClosed { get; private set; }

    public ReadOnlyMemory<byte>? Receive()
    {
        var message = new ArrayBufferWriter<byte>();
        while (memory != null && Native.ReceiveWord(peer, out uint word))
        {
            uint length = word & ~More, start = received % Ring;
            if (start + length > Ring)
                break;
            message.Write(new ReadOnlySpan<byte>(memory + Header + start, (int)length));
            Volatile.Write(ref *(uint*)memory, received += length);
            if (word < More)
                return message.WrittenMemory;
        }
        return null;
    }

    public void Send(ReadOnlySpan<byte> message)
    {
        lock (sending)
        {
            byte* lane = memory + Lane;
            for (int stalls = 0; !IsClosed && !message.IsEmpty;)
            {
                uint start = sent % Ring, free = Ring - (sent - Volatile.Read(ref *(uint*)lane));
                int length = (int)Math.Min(Math.Min(free, Ring - start), message.Length);
                message[..length].CopyTo(new Span<byte>(lane + Header + start, length));
                message = message[length..];
                sent += (uint)length;
                // With the ring full this announces nothing, and only finds out whether the daemon is still there.
                if (!Native.SendWord(peer, (uint)length | (message.IsEmpty ? 0 : More)))
                    return;
                stalls = length == 0 ? stalls + 1 : 0;
                if (stalls > 0)
                    Thread.Sleep(Math.Min(stalls, 100));
            }
        }
    }

    public void Dispose()
    {
        Native.HangUp(peer);
        lock (sending)
        {
            IsClosed = true;
            Native.Close(peer);
            if (memory != null)
                Native.Unmap(memory, 2 * Lane);
        }
    }
}
