namespace Nsp;

/// <summary>Describes menus, toolbars and status bars. A menu's items are on the screen while it is open.</summary>
sealed class FormsMenus(Scene scene, FormsControls controls)
{
    /// <summary>Closes a form's open menus, as a click elsewhere does, and says whether there were any.</summary>
    public static bool CloseAll(object control)
    {
        var menus = control.Is("ToolStrip") ? control.Items("Items").Select(OpenMenuOf) : [];
        var open = menus.Append(control.Get("ContextMenuStrip")).Where(menu => menu?.Flag("Visible") == true).ToList();
        open.ForEach(menu => Close(menu!));
        return control.Items("Controls").Count(CloseAll) + open.Count > 0;
    }

    static void Close(object menu)
    {
        foreach (object inner in menu.Items("Items").Select(OpenMenuOf).OfType<object>())
            Close(inner);
        menu.Do("Close");
    }

    static object? OpenMenuOf(object item) =>
        HasMenu(item) && item.Get("DropDown") is { } menu && menu.Flag("Visible") ? menu : null;

    static bool HasMenu(object item) => item.Is("ToolStripDropDownItem") && item.Flag("HasDropDownItems");

    public void AddItems(Element parent, object strip)
    {
        parent.Role = strip.Is("StatusStrip") ? "status" : "";
        foreach (object item in strip.Items("Items").Where(item => item.Flag("Available")))
        {
            string caption = FormsControls.Caption(item);
            string name = new[] { item.Words("AccessibleName"), caption, item.Words("ToolTipText"), item.Words("Name") }
                .FirstOrDefault(each => each != "") ?? "";
            if (item.Is("ToolStripControlHost"))
                controls.Add(parent, item.Get("Control")!, () => item.Words("ToolTipText") is [_, ..] tip ? tip : item.Words("Name"));
            else if (item.Is("ToolStripLabel") && !item.Flag("IsLink"))
                scene.Add(parent, item).Says(caption);
            else if (!item.Is("ToolStripSeparator"))
                AddItem(scene.Add(parent, item), item, strip, name, caption);
        }
    }

    void AddItem(Element element, object item, object strip, string name, string caption)
    {
        element.AsControl(item.Is("ToolStripMenuItem") ? "menuitem" : "button", name, item.Flag("Enabled"));
        if (item.Words("DisplayStyle").Contains("Text"))
            element.Says(caption);
        if (item.Has("CheckOnClick") && (item.Flag("CheckOnClick") || item.Flag("Checked")))
            element.Checked = item.Flag("Checked");
        bool opens = HasMenu(item) && !item.Is("ToolStripSplitButton");
        element.OnHover = () => item.Do("Select");
        element.OnClick = click =>
        {
            if (click is not { Button: "left", Extends: false })
                throw Refusal.NotAvailable("An item of a .NET menu or toolbar takes only a plain click.");
            if (opens)
            {
                strip.Items("Items").Where(other => other != item).Select(OpenMenuOf).OfType<object>().ToList().ForEach(Close);
                item.Do("ShowDropDown");
                return;
            }
            // The menus close before the item's handler runs.
            for (object? menu = strip; menu.Is("ToolStripDropDown"); menu = menu!.Get("OwnerItem")?.Get("Owner"))
                menu!.Do("Close");
            for (int number = 0; number < click.Count; number++)
                item.Do(item.Is("ToolStripSplitButton") ? "PerformButtonClick" : "PerformClick");
        };
        element.Expanded = opens ? OpenMenuOf(item) != null : null;
        if (OpenMenuOf(item) is { } open)
            AddItems(scene.Add(element, open), open);
    }
}
