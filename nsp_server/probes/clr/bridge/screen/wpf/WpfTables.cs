namespace Nsp;

/// <summary>Describes the rows of a `DataGrid`, or of a `ListView` with columns, in the order that they are shown.</summary>
sealed class WpfTables(Scene scene, WpfControls controls)
{
    /// <summary>Those of this class under the visual, but for any that are inside another of them.</summary>
    static IEnumerable<object> Outermost(object visual, string kind) =>
        Wpf.Children(visual).Where(child => child.Is("UIElement") && child.Flag("IsVisible"))
            .SelectMany(child => child.Is(kind) ? [child] : Outermost(child, kind));

    public static bool IsTable(object visual) => visual.Is("DataGrid") || (visual.Is("ListView") && visual.Get("View").Is("GridView"));

    public void Add(Element table, object owner)
    {
        bool isGrid = owner.Is("DataGrid");
        var columns = isGrid
            ? [.. owner.Items("Columns").Where(each => each.Words("Visibility") == "Visible").OrderBy(each => each.Get<int>("DisplayIndex"))]
            : owner.Get("View")!.Items("Columns");
        AddHeaders(table, owner, columns, [.. Outermost(owner, isGrid ? "DataGridColumnHeader" : "GridViewColumnHeader")]);
        var generator = owner.Get("ItemContainerGenerator")!;
        var lines = Outermost(owner, isGrid ? "DataGridRow" : "ListViewItem")
            .Select(line => (Line: line, Index: (int)generator.Do("IndexFromContainer", line)!)).Where(each => each.Index >= 0).ToList();
        scene.IsCut |= owner.Get<ICollection>("Items").Count > lines.Count;
        if (Outermost(owner, "ScrollViewer").FirstOrDefault() is { } viewer)
            controls.MakeScrollable(table, viewer);
        foreach (var (line, _) in lines.OrderBy(each => each.Index))
        {
            var row = isGrid ? scene.Add(table, line) : controls.Control(table, line, "row");
            (row.Role, row.Selected) = ("row", line.Flag("IsSelected"));
            if (isGrid)
                AddGridCells(row, owner, line, columns);
            else
                AddListCells(row, line);
        }
    }

    void AddHeaders(Element table, object owner, List<object> columns, List<object> headers)
    {
        if (headers.Count == 0)
            return;
        var row = scene.Add(table, owner, 0);
        row.Role = "row";
        foreach (object column in columns)
        {
            if (headers.Find(each => each.Get("Column") == column) is not { } header)
            {
                scene.Add(row, column).Says(column.Get("Header") as string ?? "").Role = "columnheader";
                continue;
            }
            // A list's header clicks only for a pointer that is over it, or by its automation.
            string method = header.Is("GridViewColumnHeader") ? "AutomationClick" : "OnClick";
            controls.Control(row, header, "columnheader", WpfTexts.Of(header)).OnClick =
                click => WpfInput.Click(header, click, () => header.Do(method));
        }
    }

    void AddListCells(Element row, object line)
    {
        foreach (object content in Outermost(line, "GridViewRowPresenter").Take(1).SelectMany(each => each.Items("ActualCells")))
        {
            var cell = scene.Add(row, content, 0);
            cell.Role = "gridcell";
            controls.Add(cell, content);
        }
        row.Name = (row.Content.FirstOrDefault() as Element)?.AllText ?? "";
    }

    void AddGridCells(Element row, object grid, object line, List<object> columns)
    {
        var cells = Outermost(line, "DataGridCellsPresenter").Take(1).SelectMany(each => Outermost(each, "DataGridCell")).ToList();
        foreach (var (column, place) in columns.Select((column, place) => (column, place)))
            if (cells.Find(each => each.Get("Column") == column) is { } cell)
                AddGridCell(row, grid, cell);
            else
                scene.Add(row, line, place).Role = "gridcell";
    }

    void AddGridCell(Element row, object grid, object cell)
    {
        object? column = cell.Get("Column"), content = cell.Get("Content");
        bool isBox = column.Is("DataGridCheckBoxColumn") && content.Is("CheckBox"), isText = column.Is("DataGridTextColumn");
        string text = isText && content.Is("TextBox") ? content!.Words("Text") : WpfTexts.Of(cell);
        var element = controls.Control(row, cell, "gridcell");
        (element.Name, element.IsReadOnly) = (text, cell.Flag("IsReadOnly"));
        // The app hears of the edit as it begins and ends, and may refuse it at either.
        void Edit(Action<object> change)
        {
            cell.Do("Focus");
            if ((!cell.Flag("IsEditing") && grid.Do("BeginEdit") is not true) || cell.Get("Content") is not { } editor)
                return;
            change(editor);
            if (grid.Do("CommitEdit", Enum.Parse(Wpf.Class("PresentationFramework", "Controls.DataGridEditingUnit"), "Row"), true) is not true)
                grid.Do("CancelEdit");
            grid.Do("UpdateLayout");
        }

        if (isBox)
        {
            var box = scene.Add(element, cell, 0).AsControl("checkbox", column!.Get("Header") as string ?? "", !element.IsReadOnly);
            box.Checked = content!.Flag("IsChecked");
            box.OnClick = click => WpfInput.Click(cell, click, () => Edit(editor => editor.Do("OnClick")));
        }
        else if (isText)
        {
            element.Says(text).Value = element.IsReadOnly ? null : text;
            element.OnFill = typed => Edit(box => box.Do("SetCurrentValue", TextProperty, typed));
        }
        else
        {
            controls.AddChildren(element, cell);
        }
    }

    static object TextProperty => Wpf.Class("PresentationFramework", "Controls.TextBox").GetField("TextProperty")!.GetValue(null)!;
}
