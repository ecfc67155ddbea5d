namespace Nsp;

/// <summary>What each kind of field holds, and how it is filled.</summary>
static class WpfFields
{
    const string IsoDate = "yyyy-MM-dd";

    public static void AddText(Element element, object box)
    {
        bool isPassword = box.Is("PasswordBox");
        element.Value = box.Words(isPassword ? "Password" : "Text").Replace("\r\n", "\n");
        element.IsReadOnly = !isPassword && box.Flag("IsReadOnly");
        element.Traits |= isPassword ? Traits.Secret : 0;
        element.OnClick = click => WpfInput.Click(box, click, () => { });
        element.OnFill = text => Type(box, text);
    }

    public static void Type(object box, string text)
    {
        box.Do("Focus");
        text = box.Get<int>("MaxLength") is > 0 and var most && text.Length > most ? text[..most] : text;
        if (box.Is("PasswordBox"))
        {
            box.Set("Password", text);
            return;
        }
        WpfInput.Change(box, "Text", text);
        box.Set("CaretIndex", box.Words("Text").Length);
    }

    public static void AddRichText(Element element, object box)
    {
        object document = box.Get("Document")!;
        var kind = Wpf.Class("PresentationFramework", "Documents.TextRange");
        object all = Activator.CreateInstance(kind, document.Get("ContentStart"), document.Get("ContentEnd"))!;
        // Each paragraph ends with a line break, the last too.
        element.Value = all.Words("Text").Replace("\r\n", "\n") is [.. var text, '\n'] ? text : "";
        element.IsReadOnly = box.Flag("IsReadOnly");
        element.OnClick = click => WpfInput.Click(box, click, () => { });
        element.OnFill = typed =>
        {
            box.Do("Focus");
            all.Set("Text", typed);
        };
    }

    public static void AddDate(Element element, object picker)
    {
        element.Value = (picker.Get("SelectedDate") as DateTime?)?.ToString(IsoDate, CultureInfo.InvariantCulture) ?? "";
        element.OnFill = text =>
        {
            if (!DateTime.TryParseExact(text, IsoDate, CultureInfo.InvariantCulture, DateTimeStyles.None, out var date) && text != "")
                throw new Refusal("This control takes a date, written as 2031-12-24.");
            // The picker throws on a date that it has crossed out, which a person could not have chosen.
            if (text != "" && picker.Get("BlackoutDates")!.Do("Contains", date) is true)
                throw new Refusal("This control does not allow that date. Choose another.");
            WpfInput.Change(picker, "SelectedDate", text == "" ? null : date);
        };
    }

    public static void AddCombo(Element element, object box)
    {
        element.Options = Labels(box, Enumerable.Range(0, box.Get<ICollection>("Items").Count));
        element.Value = box.Words("Text");
        element.OnChoose = chosen => WpfInput.Change(box, "SelectedIndex", chosen[0]);
        if (box.Flag("IsEditable"))
            element.OnFill = text => WpfInput.Change(box, "Text", text);
    }

    /// <summary>Its options are all its items, though only those in view have elements.</summary>
    public static void AddList(Element element, object list, Scene scene)
    {
        var items = list.Get<IList>("Items");
        var rows = scene.Rows(items.Count, Math.Max(list.Get<int>("SelectedIndex"), 0)).ToList();
        var selected = list.Items("SelectedItems").Select(items.IndexOf).Where(index => index >= 0).OrderBy(index => index);
        bool isSingle = list.Words("SelectionMode") == "Single";
        element.Options = Labels(list, rows);
        element.Value = isSingle ? Labels(list, selected).FirstOrDefault() ?? "" : Labels(list, selected);
        element.OnChoose = chosen =>
        {
            WpfInput.Change(list, "SelectedIndex", chosen.Count > 0 ? rows[chosen[0]] : -1);
            foreach (int place in chosen.Skip(1))
                list.Get<IList>("SelectedItems").Add(items[rows[place]]);
            if (chosen.Count > 0)
                list.Do("ScrollIntoView", items[rows[chosen[0]]]);
        };
    }

    static List<string> Labels(object owner, IEnumerable<int> indices)
    {
        var (search, items) = (Wpf.Class("PresentationFramework", "Controls.TextSearch"), owner.Get<IList>("Items"));
        return [.. indices.Select(index => (string?)search.Do("GetPrimaryTextFromItem", owner, items[index]) ?? "")];
    }
}
