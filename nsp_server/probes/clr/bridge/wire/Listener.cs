namespace Nsp;

/// <summary>Accepts daemons for as long as the app runs.</summary>
static class Listener
{
    static int started;

    public static void Start()
    {
        if (!Native.IsActive() || Interlocked.Exchange(ref started, 1) == 1)
            return;
#if !MONO
        if (OperatingSystem.IsWindows())
        {
            PipeChannel.Listen(Session.Serve);
            return;
        }
#endif
        if (Native.Listen() is >= 0 and var socket)
            Background.Run("nsp-listener", () => Serve(socket));
        else
            started = 0;
    }

    static void Serve(int socket)
    {
        while (true)
        {
            int peer = Native.Accept(socket);
            if (peer < 0)
                Thread.Sleep(100);
            else
                Background.Run("nsp-session", () => Session.Serve(new MappedChannel(peer)));
        }
    }
}
