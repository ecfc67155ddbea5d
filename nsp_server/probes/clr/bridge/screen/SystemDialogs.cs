namespace Nsp;

/// <summary>Windows' own dialogs, such as message boxes, which no toolkit knows of. Their text and buttons are read.</summary>
static class SystemDialogs
{
    const uint Command = 0x111;

    static readonly Dictionary<nint, object> Widgets = [];

    delegate bool Visitor(nint window, nint state);

    /// <summary>Those of the calling thread.</summary>
    public static void AddTo(Scene scene)
    {
        if (Environment.OSVersion.Platform != PlatformID.Win32NT)
            return;
        var dialogs = Shown(visit => EnumThreadWindows(GetCurrentThreadId(), visit, 0))
            .FindAll(window => Text(window, GetClassNameW) == "#32770");
        if (dialogs.Count == 0)
            Widgets.Clear();
        foreach (nint dialog in Enumerable.Reverse(dialogs))
        {
            if (!Widgets.TryGetValue(dialog, out object? widget))
                Widgets[dialog] = widget = new object();
            var element = scene.Focus = scene.AddWindow(widget, Text(dialog, GetWindowTextW), isModal: true);
            foreach (nint child in Shown(visit => EnumChildWindows(dialog, visit, 0)).OrderBy(IsButton))
            {
                string text = Text(child, GetWindowTextW);
                if (IsButton(child))
                    scene.Add(element, widget, child).Says(text = text.Replace("&", ""))
                        .AsControl("button", text, IsWindowEnabled(child))
                        .OnClick = _ => SendMessageW(GetParent(child), Command, GetDlgCtrlID(child), child);
                else if (Text(child, GetClassNameW) == "Static")
                    scene.Add(element, widget, child).Says(text);
            }
        }
    }

    /// <summary>One that is pushed, by the last four bits of its style.</summary>
    static bool IsButton(nint window) => Text(window, GetClassNameW) == "Button" && (GetWindowLongW(window, -16) & 15) < 2;

    static List<nint> Shown(Action<Visitor> enumerate)
    {
        var windows = new List<nint>();
        enumerate((window, _) =>
        {
            windows.Add(window);
            return true;
        });
        return windows.FindAll(IsWindowVisible);
    }

    static string Text(nint window, Func<nint, char[], int, int> read)
    {
        char[] letters = new char[8192];
        return new string(letters, 0, read(window, letters, letters.Length));
    }

    [DllImport("kernel32")]
    static extern uint GetCurrentThreadId();

    [DllImport("user32")]
    static extern bool EnumThreadWindows(uint thread, Visitor visit, nint state);

    [DllImport("user32")]
    static extern bool EnumChildWindows(nint parent, Visitor visit, nint state);

    [DllImport("user32", CharSet = CharSet.Unicode)]
    static extern int GetClassNameW(nint window, [Out] char[] name, int room);

    [DllImport("user32", CharSet = CharSet.Unicode)]
    static extern int GetWindowTextW(nint window, [Out] char[] text, int room);

    [DllImport("user32")]
    static extern int GetWindowLongW(nint window, int index);

    [DllImport("user32")]
    static extern bool IsWindowVisible(nint window);

    [DllImport("user32")]
    static extern bool IsWindowEnabled(nint window);

    [DllImport("user32")]
    static extern nint GetParent(nint window);

    [DllImport("user32")]
    static extern int GetDlgCtrlID(nint window);

    [DllImport("user32")]
    static extern nint SendMessageW(nint window, uint message, nint first, nint second);
}
