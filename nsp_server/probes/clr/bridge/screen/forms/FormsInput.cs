namespace Nsp;

/// <summary>Raises a control's events in the order that a mouse and keyboard do. The user's pointer stays put.</summary>
static class FormsInput
{
    const int KeyDown = 0x100, KeyUp = 0x101, Character = 0x102;

    /// <summary>`act` stands for the control's own response to the press, such as selecting a row.</summary>
    public static void Click(object control, Click click, object? bounds = null, Action? act = null)
    {
        if (click.Extends && act == null)
            throw Refusal.NotAvailable("In a .NET window a click takes Control only on a row.");
        bounds ??= control.Get("ClientRectangle")!;
        var (x, y) = click.At ?? (bounds.Get<int>("Width") / 2, bounds.Get<int>("Height") / 2);
        (x, y) = (x + bounds.Get<int>("X"), y + bounds.Get<int>("Y"));
        if (!Focus(control))
            return;
        object button = Enum.Parse(Forms.Class("MouseButtons"), click.Button, ignoreCase: true);
        for (int number = 1; number <= click.Count && !control.Flag("IsDisposed"); number++)
        {
            object mouse = Forms.New("MouseEventArgs", button, number, (int)x, (int)y, 0);
            // A button that hears of a press and a release would click itself, if the user's pointer were over it.
            if (control.Is("ButtonBase"))
            {
                if (click.Button == "left")
                    control.Do("OnClick", mouse);
                continue;
            }
            if (number == 1)
                act?.Invoke();
            // These two would act on the point, where `act` has acted on the item.
            bool hearsPress = !control.Is("DataGridView") && !control.Is("TabControl");
            if (hearsPress)
                control.Do("OnMouseDown", mouse);
            control.Do(number == 2 ? "OnDoubleClick" : "OnClick", mouse);
            if (hearsPress && !control.Flag("IsDisposed"))
            {
                control.Do(number == 2 ? "OnMouseDoubleClick" : "OnMouseClick", mouse);
                control.Do("OnMouseUp", mouse);
            }
        }
        if (click.Button == "right" && control.Get("ContextMenuStrip") is { } menu)
            menu.Do("Show", control, (int)x, (int)y);
    }

    /// <summary>False if the control that had the focus would not validate, and so keeps it.</summary>
    public static bool Focus(object control)
    {
        if (control.Do("FindForm") is not { } form)
            return true;
        FormsMenus.CloseAll(form);
        if (!control.Flag("CanSelect") || control == form)
            return true;
        control.Do("Select");
        return Focused(form) is var focused && (focused == control || control.Do("Contains", focused) is true);
    }

    public static object Focused(object container) =>
        container.Is("ContainerControl") && container.Get("ActiveControl") is { } active ? Focused(active) : container;

    /// <summary>Changes a field, and has it validated as leaving it would, which is when bindings write.</summary>
    public static void Edit(object control, Action change)
    {
        if (!Focus(control))
            return;
        change();
        if (control.Flag("IsDisposed") || !control.Flag("CausesValidation"))
            return;
        var verdict = new System.ComponentModel.CancelEventArgs();
        control.Do("OnValidating", verdict);
        if (!verdict.Cancel)
            control.Do("OnValidated", EventArgs.Empty);
    }

    public static void Type(object box, string text)
    {
        if (box.Flag("Multiline") && !box.Is("RichTextBox"))
            text = text.Replace("\r\n", "\n").Replace("\n", Environment.NewLine);
        int most = box.Get<int>("MaxLength");
        Edit(box, () =>
        {
            box.Set("Text", most > 0 && text.Length > most ? text[..most] : text);
            box.Set("SelectionStart", box.Get("TextLength"));
            box.Set("Modified", true);
        });
    }

    public static void Press(object control, Chord chord)
    {
        object? form = control.Do("FindForm");
        if (chord.ClosesWindow)
        {
            form?.Do("Close");
            return;
        }
        if ((chord.Key == 27 && form != null && FormsMenus.CloseAll(form)) || !Focus(control))
            return;
        control = Focused(control);
        object Message(int kind, int code) =>
            Forms.Class("Message").Do("Create", control.Get("Handle"), kind, (nint)code, (nint)1)!;
        object keys = Enum.ToObject(Forms.Class("Keys"), chord.Key | chord.Modifiers);
        if (control.Do("ProcessCmdKey", Message(KeyDown, chord.Key), keys) is true
            || (control.Do("IsInputKey", keys) is false && control.Do("ProcessDialogKey", keys) is true))
            return;
        if (chord.Modifiers == 0)
        {
            foreach (var (kind, code) in new[] { (KeyDown, chord.Key), (Character, chord.Typed ?? 0), (KeyUp, chord.Key) })
                if (code != 0 && !control.Flag("IsDisposed"))
                    control.Do("WndProc", Message(kind, code));
            return;
        }
        // A message would take its modifiers from the user's keyboard.
        foreach (string raise in new[] { "OnKeyDown", "OnKeyUp" })
        {
            object key = Forms.New("KeyEventArgs", keys);
            if (form != control && form?.Flag("KeyPreview") == true)
                form.Do(raise, key);
            if (!key.Flag("Handled") && !control.Flag("IsDisposed"))
                control.Do(raise, key);
        }
    }
}
