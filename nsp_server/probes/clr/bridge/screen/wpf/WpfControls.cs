namespace Nsp;

/// <summary>Describes a window by its visual tree.</summary>
sealed class WpfControls(Scene scene)
{
    string label = "";

    public void AddWindow(object window, bool isModal)
    {
        var element = scene.AddWindow(window, window.Words("Title"), isModal);
        AddChildren(element, window);
    }

    static string TextOf(object visual) =>
        string.Join(' ', Wpf.Within(visual).Where(each => each.Is("TextBlock") && each.Flag("IsVisible"))
            .Select(each => each.Words("Text")).Where(text => text != ""));

    void AddChildren(Element parent, object visual) => Wpf.Children(visual).ForEach(child => Add(parent, child));

    void Add(Element parent, object visual)
    {
        if ((visual.Is("UIElement") && !visual.Is("Popup") && !visual.Flag("IsVisible")) || visual.Is("ScrollBar"))
            return;
        // The rows that are out of view do not exist.
        if (visual.Is("VirtualizingPanel") && visual.Get("ItemContainerGenerator") is { } rows && rows.Has("Items"))
            scene.IsCut |= rows.Get<ICollection>("Items").Count > Wpf.Children(visual).Count;
        Element Control(string role, string caption = "")
        {
            string given = (string?)Wpf.Class("PresentationCore", "Automation.AutomationProperties").Do("GetName", visual) ?? "";
            bool isField = role is "textbox" or "combobox" or "slider";
            string name = new[] { given, caption, isField ? label : "", visual.Get("ToolTip") as string ?? "", visual.Words("Name") }
                .FirstOrDefault(each => each != "") ?? "";
            label = "";
            var element = scene.Add(parent, visual).Says(caption).AsControl(role, name, visual.Flag("IsEnabled"));
            element.OnReveal = () => visual.Do("BringIntoView");
            return element;
        }

        if (visual.Is("TextBlock"))
        {
            scene.Add(parent, visual).Says(visual.Words("Text"));
            label = visual.Words("Text").Trim().TrimEnd(':');
        }
        else if (visual.Is("ButtonBase"))
        {
            var button = Control(visual.Is("RadioButton") ? "radio" : visual.Is("CheckBox") ? "checkbox" : "button", TextOf(visual));
            button.Checked = visual.Is("ToggleButton") ? visual.Flag("IsChecked") : null;
            button.IsMixed = visual.Is("ToggleButton") && visual.Get("IsChecked") == null;
            button.OnClick = Clicked(visual, () => visual.Do("OnClick"));
        }
        else if (visual.Is("TextBox") || visual.Is("PasswordBox"))
        {
            AddText(Control("textbox"), visual);
        }
        else if (visual.Is("ComboBox"))
        {
            AddCombo(Control("combobox"), visual);
        }
        else if (visual.Is("Slider"))
        {
            var slider = Control("slider");
            slider.Value = visual.Get("Value");
            slider.OnFill = text => Change(visual, "Value", Delivery.NumberOf(text));
        }
        else if (visual.Is("MenuItem"))
        {
            var parts = Wpf.Within(visual).ToList();
            object? header = parts.Find(each => each.Is("ContentPresenter") && Equals(each.Get("Content"), visual.Get("Header")));
            var item = Control("menuitem", header == null ? "" : TextOf(header));
            item.Checked = visual.Flag("IsCheckable") ? visual.Flag("IsChecked") : null;
            item.OnClick = Clicked(visual, () => _ = visual.Flag("HasItems") ? Change(visual, "IsSubmenuOpen", true) : visual.Do("OnClick"));
            if (parts.Find(each => each.Is("Popup")) is { } popup)
                AddChildren(item, popup);
        }
        else if (visual.Is("TabItem") || visual.Is("ListBoxItem"))
        {
            var item = Control(visual.Is("TabItem") ? "tab" : "option");
            item.Name = item.Name == "" ? TextOf(visual) : item.Name;
            item.Selected = visual.Flag("IsSelected");
            item.OnClick = Clicked(visual, () => Select(visual));
            AddChildren(item, visual);
        }
        else
        {
            AddChildren(parent, visual);
        }
    }

    static Action<Click> Clicked(object control, Action act) => click =>
    {
        if (click is not { Button: "left", Count: 1, Extends: false })
            throw Refusal.NotAvailable("A WPF control takes only a plain click.");
        // A field that loses the focus writes to its binding.
        control.Do("Focus");
        act();
    };

    static void Select(object item)
    {
        object owner = Wpf.Class("PresentationFramework", "Controls.ItemsControl").Do("ItemsControlFromItemContainer", item)!;
        Change(owner, "SelectedIndex", owner.Get("ItemContainerGenerator")!.Do("IndexFromContainer", item));
    }

    /// <summary>As input does it, which keeps a binding in place, and then writes to that binding.</summary>
    static object? Change(object control, string name, object? value)
    {
        const BindingFlags Inherited = BindingFlags.Public | BindingFlags.Static | BindingFlags.FlattenHierarchy;
        object property = control.GetType().GetField($"{name}Property", Inherited)!.GetValue(null)!;
        control.Do("SetCurrentValue", property, value);
        return control.Do("GetBindingExpression", property) is { } binding
            && binding.Get("ParentBinding")!.Words("UpdateSourceTrigger") != "Explicit" ? binding.Do("UpdateSource") : null;
    }

    static void AddText(Element element, object box)
    {
        bool isPassword = box.Is("PasswordBox");
        element.Value = box.Words(isPassword ? "Password" : "Text").Replace("\r\n", "\n");
        element.IsReadOnly = !isPassword && box.Flag("IsReadOnly");
        element.Traits |= isPassword ? Traits.Secret : 0;
        element.OnClick = Clicked(box, () => { });
        element.OnFill = text =>
        {
            box.Do("Focus");
            text = box.Get<int>("MaxLength") is > 0 and var most && text.Length > most ? text[..most] : text;
            if (isPassword)
                box.Set("Password", text);
            else
                Change(box, "Text", text);
        };
    }

    static void AddCombo(Element element, object box)
    {
        var search = Wpf.Class("PresentationFramework", "Controls.TextSearch");
        element.Options = box.Items("Items").ConvertAll(item => (string?)search.Do("GetPrimaryTextFromItem", box, item) ?? "");
        element.Value = box.Words("Text");
        element.OnChoose = chosen => Change(box, "SelectedIndex", chosen[0]);
        if (box.Flag("IsEditable"))
            element.OnFill = text => Change(box, "Text", text);
    }
}
