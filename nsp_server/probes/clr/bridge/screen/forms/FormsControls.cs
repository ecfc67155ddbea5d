using System.Text.RegularExpressions;

namespace Nsp;

/// <summary>Describes a form and its controls.</summary>
sealed class FormsControls(Scene scene)
{
    const string DateFormat = "yyyy-MM-dd";

    object? focused;

    public void AddForm(object form)
    {
        var window = scene.AddWindow(form, form.Words("Text"), form.Flag("Modal"));
        // Mono's message box paints its text.
        window.Says(form.GetType().GetField("msgbox_text", Layout.Declared | BindingFlags.Instance)?.GetValue(form) as string ?? "");
        focused = FormsInput.Focused(form);
        window.OnPress = chord => FormsInput.Press(focused, chord);
        var earlier = scene.Focus;
        scene.Focus = window;
        AddChildren(window, form);
        if (earlier != null && !form.Flag("Modal") && !form.Flag("ContainsFocus"))
            scene.Focus = earlier;
    }

    /// <summary>Without the `&amp;` that marks a mnemonic.</summary>
    public static string Caption(object widget) =>
        widget.Has("UseMnemonic") && !widget.Flag("UseMnemonic")
            ? widget.Words("Text")
            : Regex.Replace(widget.Words("Text"), "&(.)", "$1");

    void AddChildren(Element parent, object container)
    {
        var children = container.Items("Controls").FindAll(child => child.Flag("Visible"));
        var placed = children.ConvertAll(child => new Placed(child));
        foreach (var child in Placed.InReadingOrder(placed))
            Add(parent, child.Control, () => child.LabelAmong(placed));
    }

    public void Add(Element parent, object control, Func<string> label)
    {
        var element = scene.Add(parent, control);
        element.OnClick = click => FormsInput.Click(control, click);
        element.OnPress = chord => FormsInput.Press(control, chord);
        element.OnHover = () => Array.ForEach(["OnMouseEnter", "OnMouseHover"], name => control.Do(name, EventArgs.Empty));
        element.OnReveal = () => Reveal(control);
        if (control == focused)
            scene.Focus = element;
        Element Control(string role, string caption = "") =>
            element.Says(caption).AsControl(
                role,
                new[] { () => control.Words("AccessibleName"), () => caption, label, () => control.Words("Name") }
                    .Select(name => name()).FirstOrDefault(name => name != "") ?? "",
                control.Flag("Enabled")
            );

        if (control.Is("ButtonBase"))
            AddButton(Control(control.Is("CheckBox") ? "checkbox" : control.Is("RadioButton") ? "radio" : "button", Caption(control)), control);
        else if (control.Is("LinkLabel"))
            Control("link", Caption(control)).OnClick = _ => control.Items("Links").Take(1).ToList().ForEach(
                link => control.Do("OnLinkClicked", Forms.New("LinkLabelLinkClickedEventArgs", link))
            );
        else if (control.Is("TextBoxBase"))
            AddText(Control("textbox"), control);
        else if (control.Is("ComboBox"))
            AddCombo(Control("combobox"), control);
        else if (control.Is("NumericUpDown") || control.Is("TrackBar"))
            AddNumber(Control(control.Is("TrackBar") ? "slider" : "spinbutton"), control);
        else if (control.Is("DateTimePicker"))
            AddDate(Control("textbox"), control);
        else if (control.Is("ToolStrip"))
            new FormsMenus(scene, this).AddItems(element, control);
        else if (control.Is("ListBox"))
            new FormsRows(scene, control).AddList(Control("listbox"));
        else if (control.Is("ListView"))
            new FormsRows(scene, control).AddListView(Control("grid"));
        else if (control.Is("DataGridView"))
            new FormsRows(scene, control).AddGrid(Control("grid"));
        else if (control.Is("TreeView"))
            new FormsRows(scene, control).AddNodes(Control("tree"), control);
        else
            AddContainer(element, control, () => Control("generic"));
        if (control.Get("ContextMenuStrip") is { } menu && menu.Flag("Visible"))
            new FormsMenus(scene, this).AddItems(scene.Add(element, menu), menu);
    }

    void AddContainer(Element element, object control, Action makeControl)
    {
        if (control.Is("TabControl"))
            new FormsRows(scene, control).AddTabs(element);
        else if (control.Is("Label") || control.Is("GroupBox") || control.Is("Form"))
            element.Says(Caption(control));
        // One that the app paints itself.
        else if (control.GetType().Assembly != Forms.Class("Control").Assembly && control.Flag("CanSelect")
            && control.Items("Controls").Count == 0)
            makeControl();
        AddChildren(element, control);
    }

    static void Reveal(object control)
    {
        for (object? above = control.Get("Parent"); above != null; above = above.Get("Parent"))
            if (above.Is("ScrollableControl"))
                above.Do("ScrollControlIntoView", control);
    }

    static void AddButton(Element element, object button)
    {
        element.Checked = button.Has("Checked") ? button.Flag("Checked") : null;
        element.IsMixed = button.Is("CheckBox") && button.Words("CheckState") == "Indeterminate";
    }

    static void AddText(Element element, object box)
    {
        element.Value = box.Words("Text").Replace("\r\n", "\n");
        element.IsReadOnly = box.Flag("ReadOnly");
        element.OnFill = text => FormsInput.Type(box, text);
        if (Forms.IsPassword(box))
            element.Traits |= Traits.Secret;
        else if (element.IsReadOnly)
            element.Says((string)element.Value);
    }

    static void AddCombo(Element element, object box)
    {
        element.Value = box.Words("Text");
        element.Options = box.Items("Items").ConvertAll(item => (string?)box.Do("GetItemText", item) ?? "");
        element.OnChoose = chosen => FormsInput.Edit(box, () =>
        {
            box.Set("SelectedIndex", chosen[0]);
            box.Do("OnSelectionChangeCommitted", EventArgs.Empty);
        });
        if (box.Words("DropDownStyle") != "DropDownList")
            element.OnFill = text => FormsInput.Edit(box, () => box.Set("Text", text));
    }

    static void AddNumber(Element element, object field)
    {
        double Number(string name) => Convert.ToDouble(field.Get(name));
        element.Value = Number("Value");
        element.OnFill = text => FormsInput.Edit(field, () =>
        {
            double number = Math.Clamp(Delivery.NumberOf(text), Number("Minimum"), Number("Maximum"));
            field.Set("Value", field.Is("TrackBar") ? (int)number : (object)(decimal)number);
            if (field.Is("TrackBar"))
                field.Do("OnScroll", EventArgs.Empty);
        });
    }

    static void AddDate(Element element, object picker)
    {
        var held = picker.Get<DateTime>("Value");
        element.Says(picker.Words("Text")).Value = held.ToString(DateFormat, CultureInfo.InvariantCulture);
        element.OnFill = text =>
        {
            if (!DateTime.TryParseExact(text, DateFormat, CultureInfo.InvariantCulture, default, out var day)
                || day < picker.Get<DateTime>("MinDate") || day + held.TimeOfDay > picker.Get<DateTime>("MaxDate"))
                throw new Refusal("This field takes a date within its range, such as 2030-01-31.");
            FormsInput.Edit(picker, () => picker.Set("Value", day + held.TimeOfDay));
        };
    }
}
