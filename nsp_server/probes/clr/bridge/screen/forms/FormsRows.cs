namespace Nsp;

/// <summary>Describes the parts of a list, table, tree or set of tabs.</summary>
sealed class FormsRows(Scene scene, object control)
{
    readonly bool isEnabled = control.Flag("Enabled");

    public void AddTabs(Element parent)
    {
        foreach (var (page, index) in control.Items("TabPages").Select((page, index) => (page, index)))
        {
            string title = page.Words("Text");
            var tab = scene.Add(parent, page, 0).Says(title).AsControl("tab", title, isEnabled);
            tab.Selected = control.Get<int>("SelectedIndex") == index;
            tab.OnClick = click => FormsInput.Click(control, click, act: () => control.Set("SelectedIndex", index));
        }
    }

    public void AddList(Element list)
    {
        var items = control.Get<IList>("Items");
        var rows = scene.Rows(items.Count, control.Get<int>("TopIndex")).ToList();
        var selected = control.Items("SelectedIndices").Cast<int>().ToHashSet();
        string Label(int index) => (string?)control.Do("GetItemText", items[index]) ?? "";
        void Select(List<int> chosen)
        {
            if (control.Words("SelectionMode").StartsWith("Multi"))
                control.Do("ClearSelected");
            if (control.Words("SelectionMode") != "None")
                chosen.ForEach(index => control.Do("SetSelected", index, true));
        }

        list.Options = rows.ConvertAll(Label);
        list.Value = selected.OrderBy(index => index).Select(Label).ToList();
        list.OnChoose = chosen => FormsInput.Edit(control, () => Select(chosen.ConvertAll(at => rows[at])));
        foreach (var (index, label) in rows.Zip(list.Options, (index, label) => (index, label)))
        {
            bool hasBox = control.Is("CheckedListBox");
            var option = scene.Add(list, control, index).Says(label).AsControl(hasBox ? "checkbox" : "option", label, isEnabled);
            option.Selected = selected.Contains(index);
            option.Checked = hasBox ? (bool?)control.Do("GetItemChecked", index) : null;
            option.OnReveal = () => control.Set("TopIndex", index);
            option.OnClick = click =>
            {
                option.OnReveal();
                if (hasBox)
                    FormsInput.Edit(control, () => control.Do("SetItemChecked", index, option.Checked != true));
                else
                    FormsInput.Click(control, click, control.Do("GetItemRectangle", index), () => Select([.. click.Extends ? selected : [], index]));
            };
        }
    }

    void AddHeaders(Element table, List<object> columns, string caption, Action<object> click)
    {
        var row = scene.Add(table, control, 0);
        row.Role = "row";
        foreach (object column in columns)
        {
            string text = column.Words(caption);
            scene.Add(row, column).Says(text).AsControl("columnheader", text, isEnabled).OnClick = _ => click(column);
        }
    }

    public void AddListView(Element table)
    {
        var items = control.Get<IList>("Items");
        bool hasColumns = control.Words("View") == "Details", isVirtual = control.Flag("VirtualMode");
        var columns = hasColumns ? control.Items("Columns").FindAll(column => column.Get<int>("Width") > 0) : [];
        var places = hasColumns ? columns.ConvertAll(column => column.Get<int>("Index")) : [0];
        var selected = control.Items("SelectedIndices").Cast<int>().ToHashSet();
        if (hasColumns)
            AddHeaders(table, columns, "Text", column => control.Do("OnColumnClick", Forms.New("ColumnClickEventArgs", column.Get("Index"))));
        int top = hasColumns && items.Count > 0 ? control.Get("TopItem")?.Get<int>("Index") ?? 0 : 0;
        foreach (int index in scene.Rows(items.Count, top, places.Count))
        {
            object item = items[index]!;
            // A virtual list makes its items anew each time.
            Element Part(Element parent, int part) =>
                isVirtual ? scene.Add(parent, control, ((index + 1L) << 20) + part) : scene.Add(parent, item, part);
            var row = Part(table, 0).AsControl("row", item.Words("Text"), isEnabled);
            row.Selected = selected.Contains(index);
            row.OnReveal = () => control.Do("EnsureVisible", index);
            row.OnClick = click =>
            {
                row.OnReveal();
                FormsInput.Click(control, click, item.Get("Bounds"), () =>
                {
                    var indices = control.Get("SelectedIndices")!;
                    if (!click.Extends)
                        indices.Do("Clear");
                    indices.Do("Add", index);
                    item.Set("Focused", true);
                });
                if (click.Count == 2 && !control.Flag("IsDisposed"))
                    control.Do("OnItemActivate", EventArgs.Empty);
            };
            var cells = item.Items("SubItems");
            foreach (int place in places)
                Part(row, place + 2).Says(cells.ElementAtOrDefault(place)?.Words("Text") ?? "").Role = "gridcell";
            if (control.Flag("CheckBoxes") && row.Content is [Element first, ..])
                AddBox(Part(first, 1), item);
        }
    }

    void AddBox(Element box, object item)
    {
        box.AsControl("checkbox", item.Words("Text"), isEnabled).Checked = item.Flag("Checked");
        box.OnClick = _ => item.Set("Checked", box.Checked != true);
    }

    public void AddGrid(Element table)
    {
        var rows = control.Get<IList>("Rows");
        var columns = control.Items("Columns").Where(column => column.Flag("Visible"))
            .OrderBy(column => column.Get<int>("DisplayIndex")).ToList();
        if (control.Flag("ColumnHeadersVisible"))
            AddHeaders(table, columns, "HeaderText", column => control.Do("OnColumnHeaderMouseClick", CellMouse(column.Get<int>("Index"), -1)));
        foreach (int index in scene.Rows(rows.Count, control.Get<int>("FirstDisplayedScrollingRowIndex"), columns.Count))
        {
            if (rows[index] is not { } line || !line.Flag("Visible"))
                continue;
            var row = scene.Add(table, line);
            (row.Role, row.Selected) = ("row", line.Flag("Selected"));
            var cells = line.Get<IList>("Cells");
            foreach (object column in columns)
                AddCell(row, cells[column.Get<int>("Index")]!, column.Get<int>("Index"), index);
        }
    }

    static object CellMouse(int column, int row) =>
        Forms.New("DataGridViewCellMouseEventArgs", column, row, 1, 1,
            Forms.New("MouseEventArgs", Enum.Parse(Forms.Class("MouseButtons"), "Left"), 1, 1, 1, 0));

    void AddCell(Element row, object cell, int column, int index)
    {
        bool isBox = cell.Is("DataGridViewCheckBoxCell"), isText = cell.Is("DataGridViewTextBoxCell");
        string text = cell.Get("FormattedValue") as string ?? "";
        var element = scene.Add(row, cell).Says(text).AsControl("gridcell", text, isEnabled);
        element.IsReadOnly = cell.Flag("ReadOnly");
        element.Checked = isBox ? cell.Get("FormattedValue") is true : null;
        element.Value = isText && !element.IsReadOnly ? text : null;
        element.OnReveal = () => control.Set("FirstDisplayedScrollingRowIndex", index);
        void Edit(Action change) => FormsInput.Edit(control, () =>
        {
            control.Set("CurrentCell", cell);
            if (control.Do("BeginEdit", true) is not true)
                return;
            change();
            control.Do("NotifyCurrentCellDirty", true);
            control.Do("EndEdit");
        });
        element.OnFill = isText ? typed => Edit(() => control.Get("EditingControl")!.Set("Text", typed)) : null;
        element.OnClick = click => FormsInput.Click(control, click, act: () =>
        {
            control.Set("CurrentCell", cell);
            if (click.Button != "left")
                return;
            if (isBox && !element.IsReadOnly)
                Edit(() => cell.Set("EditingCellFormattedValue", element.Checked != true));
            object at = Forms.New("DataGridViewCellEventArgs", column, index);
            control.Do("OnCellClick", at);
            if (!isBox)
                control.Do("OnCellContentClick", at);
            if (click.Count == 2)
                control.Do("OnCellDoubleClick", at);
        });
    }

    public void AddNodes(Element parent, object above)
    {
        var nodes = above.Get<IList>("Nodes");
        foreach (object node in scene.Rows(nodes.Count, 0).Select(index => nodes[index]!))
        {
            string text = node.Words("Text");
            var element = scene.Add(parent, node).Says(text).AsControl("treeitem", text, isEnabled);
            element.Selected = control.Get("SelectedNode") == node;
            element.Expanded = node.Get<IList>("Nodes").Count > 0 ? node.Flag("IsExpanded") : null;
            element.OnReveal = () => node.Do("EnsureVisible");
            element.OnClick = click =>
            {
                element.OnReveal();
                object bounds = node.Get("Bounds")!, button = Enum.Parse(Forms.Class("MouseButtons"), click.Button, true);
                FormsInput.Click(control, click, bounds, () => control.Set("SelectedNode", node));
                object at = Forms.New("TreeNodeMouseClickEventArgs", node, button, click.Count, bounds.Get<int>("X") + 1, bounds.Get<int>("Y") + 1);
                control.Do(click.Count == 2 ? "OnNodeMouseDoubleClick" : "OnNodeMouseClick", at);
                if (click.Count == 2)
                    node.Do("Toggle");
            };
            if (control.Flag("CheckBoxes"))
                AddBox(scene.Add(element, node, 0), node);
            if (element.Expanded == true)
                AddNodes(element, node);
        }
    }
}
