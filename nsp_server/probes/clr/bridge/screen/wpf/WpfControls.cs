namespace Nsp;

/// <summary>Describes a window by its visual tree.</summary>
sealed class WpfControls(Scene scene)
{
    static readonly string[] PressEvents = ["MouseDown", "MouseUp", "MouseLeftButtonDown", "MouseLeftButtonUp"];
    static readonly object[] Presses =
    [
        .. PressEvents.SelectMany(name => new[] { name, $"Preview{name}" })
            .Select(name => Wpf.Class("PresentationCore", "UIElement").GetField($"{name}Event")!.GetValue(null)!)
    ];

    string label = "";
    double scrollerArea;

    public Element AddWindow(object window, bool isModal)
    {
        var element = scene.AddWindow(window, window.Words("Title"), isModal);
        element.OnPress = chord => WpfInput.Press(window, chord);
        if (isModal || scene.Focus == null || window.Flag("IsKeyboardFocusWithin"))
            scene.Focus = element;
        AddChildren(element, window);
        return element;
    }

    public void AddContextMenu(Element parent, object menu)
    {
        var element = scene.Add(parent, menu);
        element.Role = "menu";
        element.OnPress = chord => WpfInput.Press(menu, chord);
        scene.Focus = element;
        AddChildren(element, menu);
    }

    public void AddChildren(Element parent, object visual) => Wpf.Children(visual).ForEach(child => Add(parent, child));

    public Element Control(Element parent, object visual, string role, string caption = "")
    {
        string given = (string?)Wpf.Class("PresentationCore", "Automation.AutomationProperties").Do("GetName", visual) ?? "";
        bool isField = role is "textbox" or "combobox" or "slider" or "listbox";
        string name = new[] { given, caption, isField ? label : "", visual.Get("ToolTip") as string ?? "", visual.Words("Name") }
            .FirstOrDefault(each => each != "") ?? "";
        label = "";
        var element = Clickable(parent, visual).Says(caption).AsControl(role, name, visual.Flag("IsEnabled"));
        if (visual.Flag("Focusable") || isField)
            element.OnPress = chord => WpfInput.Press(visual, chord);
        if (visual.Flag("IsKeyboardFocusWithin"))
            scene.Focus = element;
        return element;
    }

    public void MakeScrollable(Element element, object viewer)
    {
        if (viewer.Get<double>("ScrollableHeight") + viewer.Get<double>("ScrollableWidth") <= 0)
            return;
        element.OnWheel = by => WpfInput.Scroll(viewer, by);
        if (viewer.Get<double>("ActualWidth") * viewer.Get<double>("ActualHeight") is var area && area > scrollerArea)
            (scrollerArea, scene.Scroller) = (area, element);
    }

    public void Add(Element parent, object visual)
    {
        if ((visual.Is("UIElement") && !visual.Is("Popup") && !visual.Flag("IsVisible")) || visual.Is("ScrollBar"))
            return;
        // The rows that are out of view do not exist.
        if (visual.Is("VirtualizingPanel") && visual.Get("ItemContainerGenerator") is { } rows && rows.Has("Items"))
            scene.IsCut |= rows.Get<ICollection>("Items").Count > Wpf.Children(visual).Count;
        if (visual.Is("TextBlock"))
            AddText(parent, visual);
        else if (visual.Is("ButtonBase"))
            AddButton(parent, visual);
        else if (visual.Is("TextBox") || visual.Is("PasswordBox"))
            WpfFields.AddText(Control(parent, visual, "textbox"), visual);
        else if (visual.Is("RichTextBox"))
            WpfFields.AddRichText(Control(parent, visual, "textbox"), visual);
        else if (visual.Is("DatePicker"))
            WpfFields.AddDate(Control(parent, visual, "textbox"), visual);
        else if (visual.Is("ComboBox"))
            WpfFields.AddCombo(Control(parent, visual, "combobox"), visual);
        else if (visual.Is("Slider"))
            AddSlider(Control(parent, visual, "slider"), visual);
        else if (visual.Is("MenuItem") || visual.Is("TreeViewItem"))
            AddBranch(parent, visual);
        else if (WpfTables.IsTable(visual))
            new WpfTables(scene, this).Add(Control(parent, visual, "grid"), visual);
        else if (visual.Is("ListBox"))
            AddList(Control(parent, visual, "listbox"), visual);
        else if (visual.Is("TabItem") || visual.Is("ListBoxItem"))
            AddChoice(Control(parent, visual, visual.Is("TabItem") ? "tab" : "option"), visual);
        else if (visual.Is("ScrollViewer"))
            AddScroller(parent, visual);
        else if (HearsPresses(visual))
            AddChoice(Control(parent, visual, "button"), visual);
        else
            AddChildren(parent, visual);
    }

    /// <summary>A panel or an image with a handler of its own. One that holds controls is only a background.</summary>
    static bool HearsPresses(object visual) =>
        visual.Is("FrameworkElement") && !visual.Is("Control")
        && ((visual.Get("EventHandlersStore") is { } handlers && Presses.Any(each => handlers.Do("Contains", each) is true))
            || (visual.Get("InputBindingsInternal") is IEnumerable bindings && bindings.OfType<object>().Any(each => each.Is("MouseBinding"))))
        && !Wpf.Within(visual).Any(each => each.Is("Control") && each.Flag("Focusable"));

    Element Clickable(Element parent, object visual)
    {
        var element = scene.Add(parent, visual);
        element.OnClick = click => WpfInput.Click(visual, click);
        element.OnReveal = () => visual.Do("BringIntoView");
        element.IsCovered = visual.Is("UIElement") ? () => WpfInput.IsCovered(visual) : null;
        return element;
    }

    void AddText(Element parent, object block)
    {
        string words = WpfTexts.Words(block);
        var element = HearsPresses(block) ? Control(parent, block, "button") : Clickable(parent, block);
        if (element.Traits.HasFlag(Traits.Control) && words != "")
            element.Name = words;
        AddInlines(element, block);
        label = words.Trim().TrimEnd(':');
    }

    void AddInlines(Element element, object holder)
    {
        var parts = WpfTexts.Inlines(holder);
        if (parts.Count == 0)
            element.Says(WpfTexts.Words(holder));
        foreach (object part in parts)
        {
            if (!part.Is("Hyperlink"))
            {
                AddInlines(element, part);
                continue;
            }
            var link = Control(element, part, "link", WpfTexts.Words(part));
            link.Traits |= Traits.Inline;
            link.OnClick = click => WpfInput.Click(part, click, () => part.Do("DoClick"));
        }
    }

    void AddButton(Element parent, object visual)
    {
        var button = Control(parent, visual, visual.Is("RadioButton") ? "radio" : visual.Is("CheckBox") ? "checkbox" : "button", WpfTexts.Of(visual));
        button.Checked = visual.Is("ToggleButton") ? visual.Flag("IsChecked") : null;
        button.IsMixed = visual.Is("ToggleButton") && visual.Get("IsChecked") == null;
        button.OnClick = click => WpfInput.Click(visual, click, () => visual.Do("OnClick"));
    }

    static void AddSlider(Element element, object slider)
    {
        element.Value = slider.Get("Value");
        element.OnClick = click => WpfInput.Click(slider, click, () => { });
        element.OnFill = text => WpfInput.Change(slider, "Value", Delivery.NumberOf(text));
    }

    /// <summary>A menu's or a tree's item, which has a header and may hold more items.</summary>
    void AddBranch(Element parent, object visual)
    {
        static IEnumerable<object> Parts(object outer) =>
            Wpf.Children(outer).SelectMany(part => part.Is("ItemsPresenter") || part.Is("Popup") ? [part] : Parts(part).Prepend(part));
        var parts = Parts(visual).ToList();
        object? header = parts.Find(each => each.Is("ContentPresenter") && Equals(each.Get("Content"), visual.Get("Header")));
        bool isMenu = visual.Is("MenuItem"), hasItems = visual.Flag("HasItems");
        var item = Control(parent, visual, isMenu ? "menuitem" : "treeitem");
        item.Name = header != null && WpfTexts.Of(header) is not "" and var words ? words : item.Name;
        item.Expanded = hasItems ? visual.Flag(isMenu ? "IsSubmenuOpen" : "IsExpanded") : null;
        if (isMenu)
        {
            item.Says(item.Name).Checked = visual.Flag("IsCheckable") ? visual.Flag("IsChecked") : null;
            item.OnClick = click => WpfInput.Click(visual, click, () =>
            {
                if (hasItems)
                    WpfInput.Change(visual, "IsSubmenuOpen", true);
                else
                    visual.Do("OnClick");
            });
        }
        else
        {
            item.Selected = visual.Flag("IsSelected");
            if (header != null)
                Add(item, header);
        }
        if (parts.Find(each => each.Is("ItemsPresenter") || each.Is("Popup")) is { } inner)
            Add(item, inner);
    }

    void AddList(Element element, object list)
    {
        WpfFields.AddList(element, list, scene);
        AddChildren(element, list);
        element.OnWheel = element.Content.OfType<Element>().FirstOrDefault()?.OnWheel;
    }

    void AddChoice(Element element, object visual)
    {
        element.Name = WpfTexts.Of(visual) is not "" and var words ? words : element.Name;
        element.Selected = visual.Has("IsSelected") ? visual.Flag("IsSelected") : null;
        AddChildren(element, visual);
    }

    void AddScroller(Element parent, object viewer)
    {
        var element = scene.Add(parent, viewer);
        MakeScrollable(element, viewer);
        AddChildren(element, viewer);
    }
}
