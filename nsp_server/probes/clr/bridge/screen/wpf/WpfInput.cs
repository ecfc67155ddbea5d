namespace Nsp;

/// <summary>Raises an element's events in the order that a mouse and keyboard do. The user's pointer stays put.</summary>
static class WpfInput
{
    const int HeldDown = 0x80;

    // The flag in a chord, and the virtual keys for either side, the left and the right.
    static readonly (int Flag, int Any, int Left)[] Modifiers = [(0x10000, 0x10, 0xA0), (0x20000, 0x11, 0xA2), (0x40000, 0x12, 0xA4)];

    static Type Class(string name) => Wpf.Class("PresentationCore", $"Input.{name}");

    static object Event(string device, string name) => Class(device).GetField($"{name}Event")!.GetValue(null)!;

    /// <summary>`act` stands for a control whose own response depends on where the user's pointer is.</summary>
    public static void Click(object element, Click click, Action? act = null)
    {
        if (click.At != null)
            throw Refusal.NotAvailable("WPF takes a click's place from the user's own pointer, so `at` cannot be given.");
        if (!element.Flag("IsEnabled"))
            throw new Refusal("This is disabled. Choose another target.");
        object button = Enum.Parse(Class("MouseButton"), click.Button, ignoreCase: true);
        void Raise(string name, int number)
        {
            object mouse = Activator.CreateInstance(Class("MouseButtonEventArgs"), Class("Mouse").Get("PrimaryDevice"), Environment.TickCount, button)!;
            mouse.Set("ClickCount", number);
            foreach (string phase in new[] { $"Preview{name}", name })
            {
                mouse.Set("RoutedEvent", Event("Mouse", phase));
                element.Do("RaiseEvent", mouse);
            }
        }

        Holding(click.Extends ? Modifiers[1].Flag : 0, () =>
        {
            for (int number = 1; number <= click.Count; number++)
            {
                if (act != null && click.Button == "left")
                {
                    // A field that loses the focus writes to its binding.
                    element.Do("Focus");
                    act();
                    continue;
                }
                Raise("MouseDown", number);
                Raise("MouseUp", number);
            }
        });
        // Placed as by the keyboard, at the element.
        if (click.Button == "right")
            Wpf.Class("PresentationFramework", "Controls.PopupControlService").Get("Current")!
                .Do("RaiseContextMenuOpeningEvent", element, -1.0, -1.0, false);
    }

    /// <summary>Through the input manager, so that shortcuts, Tab, default buttons and a field's own editing work.</summary>
    public static void Press(object element, Chord chord)
    {
        if (chord.ClosesWindow)
        {
            Wpf.Class("PresentationFramework", "Window").Do("GetWindow", element)?.Do("Close");
            return;
        }
        if (!element.Flag("IsKeyboardFocusWithin"))
            (Class("FocusManager").Do("GetFocusedElement", element) ?? element).Do("Focus");
        if (!element.Flag("IsKeyboardFocusWithin"))
            throw new Refusal("This cannot take the keyboard's focus. Choose another target.");
        object manager = Class("InputManager").Get("Current")!, keyboard = Class("Keyboard").Get("PrimaryDevice")!;
        object key = Wpf.Class("WindowsBase", "Input.KeyInterop").Do("KeyFromVirtualKey", chord.Key)!;
        bool IsHandled(string name)
        {
            if (chord.Key == 0 || keyboard.Get("ActiveSource") is not { } source)
                return false;
            object stroke = Activator.CreateInstance(Class("KeyEventArgs"), keyboard, source, Environment.TickCount, key)!;
            stroke.Set("RoutedEvent", Event("Keyboard", name));
            return manager.Do("ProcessInput", stroke) is true;
        }

        Holding(chord.Modifiers, () =>
        {
            bool types = !IsHandled("PreviewKeyDown") && (chord.Modifiers & ~Modifiers[0].Flag) == 0;
            if (types && chord.Typed >= ' ' && keyboard.Get("FocusedElement") is { } focused)
            {
                string text = chord.Modifiers == 0 ? $"{chord.Typed}" : $"{chord.Typed}".ToUpperInvariant();
                Class("TextCompositionManager").Do("StartComposition", Activator.CreateInstance(Class("TextComposition"), manager, focused, text));
            }
            IsHandled("PreviewKeyUp");
        });
    }

    /// <summary>As input does it, which keeps a binding in place, and then writes to that binding.</summary>
    public static void Change(object control, string name, object? value)
    {
        const BindingFlags Inherited = BindingFlags.Public | BindingFlags.Static | BindingFlags.FlattenHierarchy;
        object property = control.GetType().GetField($"{name}Property", Inherited)!.GetValue(null)!;
        control.Do("SetCurrentValue", property, value);
        if (control.Do("GetBindingExpression", property) is { } binding
            && binding.Get("ParentBinding")!.Words("UpdateSourceTrigger") != "Explicit")
            binding.Do("UpdateSource");
    }

    /// <summary>Scrolls to it, and says whether something else would take a press there, as an overlay does.</summary>
    public static bool IsCovered(object visual)
    {
        visual.Do("BringIntoView");
        visual.Do("UpdateLayout");
        if (Wpf.Class("PresentationCore", "PresentationSource").Do("FromVisual", visual)?.Get("RootVisual") is not { } root)
            return true;
        double width = visual.Get<double>("ActualWidth"), height = visual.Get<double>("ActualHeight");
        return new[] { (width / 2, height / 2), (Math.Min(width / 2, 4), Math.Min(height / 2, 4)) }.All(at =>
        {
            object? point = Activator.CreateInstance(Wpf.Class("WindowsBase", "Point"), at.Item1, at.Item2);
            object? hit = root.Do("InputHitTest", visual.Do("TranslatePoint", point, root));
            while (hit.Is("FrameworkContentElement"))
                hit = hit!.Get("Parent");
            return hit.Is("Visual") && visual.Do("IsAncestorOf", hit) is false && hit!.Do("IsAncestorOf", visual) is false;
        });
    }

    /// <summary>With no distance, a screenful down. A list may count its offsets in rows.</summary>
    public static void Scroll(object viewer, (double X, double Y)? by)
    {
        var (x, y) = by ?? (0, 0.9 * viewer.Get<double>("ActualHeight"));
        foreach (var (axis, side, pixels) in new[] { ("Horizontal", "Width", x), ("Vertical", "Height", y) })
        {
            double steps = pixels * viewer.Get<double>($"Viewport{side}") / Math.Max(viewer.Get<double>($"Actual{side}"), 1);
            viewer.Do($"ScrollTo{axis}Offset", viewer.Get<double>($"{axis}Offset") + Math.Sign(steps) * Math.Ceiling(Math.Abs(steps)));
        }
        viewer.Do("UpdateLayout");
    }

    /// <summary>WPF asks Windows which keys are down, and Windows keeps that for each thread.</summary>
    static void Holding(int flags, Action act)
    {
        byte[]? real = new byte[256];
        GetKeyboardState(real);
        byte[] held = [.. real];
        foreach (var (flag, any, left) in Modifiers)
        {
            held[any] = held[left] = (byte)((flags & flag) == 0 ? 0 : HeldDown);
            held[left + 1] = 0;
        }
        void Release(object? _)
        {
            if (real != null)
                SetKeyboardState(real);
            real = null;
        }

        // A handler may open a dialog, and the keys must not stay down in it.
        new Wpf(Wpf.Class("WindowsBase", "Threading.Dispatcher").Get("CurrentDispatcher")!).Post(Release, held);
        SetKeyboardState(held);
        try
        {
            act();
        }
        finally
        {
            Release(null);
        }
    }

    [DllImport("user32")]
    static extern bool GetKeyboardState([Out] byte[] keys);

    [DllImport("user32")]
    static extern bool SetKeyboardState(byte[] keys);
}
