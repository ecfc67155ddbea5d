namespace Nsp;

/// <summary>Carries whole messages to and from one daemon.</summary>
interface IChannel : IDisposable
{
    bool IsClosed { get; }

    /// <summary>The next request, or null when the daemon has gone.</summary>
    ReadOnlyMemory<byte>? Receive();

    /// <summary>From any thread.</summary>
    void Send(ReadOnlySpan<byte> message);
}
