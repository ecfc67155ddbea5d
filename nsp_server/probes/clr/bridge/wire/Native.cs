namespace Nsp;

/// <summary>The profiler's exports. The runtime has loaded it already, so its name finds it.</summary>
static unsafe class Native
{
    const string Library = Runtime.Library;

    public record struct FieldOffset(int Token, int Offset);

    public record struct Question(nint Type, int Field, int IsInitialised = 0);

    [DllImport(Library, EntryPoint = "nsp_is_active")]
    public static extern bool IsActive();

    /// <summary>Processor time, so that a busy machine does not shorten a walk.</summary>
    [DllImport(Library, EntryPoint = "nsp_thread_ms")]
    public static extern double ThreadMs();

    /// <summary>Windows only. Returns how many words there were.</summary>
    [DllImport(Library, EntryPoint = "nsp_copy_main_stack")]
    public static extern int CopyMainStack(nint* words, int room);

    [DllImport(Library, EntryPoint = "nsp_layout")]
    public static extern int Layout(nint type, FieldOffset* fields, int room, out int count);

    [DllImport(Library, EntryPoint = "nsp_item_size")]
    public static extern int ItemSize(nint arrayType);

    [DllImport(Library, EntryPoint = "nsp_ask_initialised")]
    public static extern void AskInitialised(Question* first, int count);

    [DllImport(Library, EntryPoint = "nsp_search_begin")]
    public static extern void BeginSearch(int perType, nint* handles, int room);

    [DllImport(Library, EntryPoint = "nsp_search_end")]
    public static extern int EndSearch(out int count);

    [DllImport(Library, EntryPoint = "nsp_listen")]
    public static extern int Listen();

    [DllImport(Library, EntryPoint = "nsp_accept")]
    public static extern int Accept(int listener);

    [DllImport(Library, EntryPoint = "nsp_map")]
    public static extern byte* Map(int peer, nuint size);

    [DllImport(Library, EntryPoint = "nsp_unmap")]
    public static extern void Unmap(byte* memory, nuint size);

    [DllImport(Library, EntryPoint = "nsp_send_word")]
    public static extern bool SendWord(int peer, uint word);

    [DllImport(Library, EntryPoint = "nsp_receive_word")]
    public static extern bool ReceiveWord(int peer, out uint word);

    [DllImport(Library, EntryPoint = "nsp_hang_up")]
    public static extern void HangUp(int peer);

    [DllImport(Library, EntryPoint = "nsp_close")]
    public static extern void Close(int peer);
}
