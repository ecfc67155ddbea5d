namespace Nsp;

/// <summary>The screen at one moment, as a toolkit describes it.</summary>
sealed class Scene
{
    public const int RootId = 1;
    const int MostRows = 2000, MostInRows = 100_000;

    // An id lasts as long as its widget, and is never given out again.
    static readonly ConditionalWeakTable<object, Dictionary<long, int>> Ids = new();
    static int lastId = RootId;

    public Dictionary<int, Element> ById { get; } = new() { [RootId] = new Element(RootId, null) };
    public Element Root => ById[RootId];

    /// <summary>Where a key goes when it has no target.</summary>
    public Element? Focus { get; set; }

    /// <summary>What the wheel turns when it has no target.</summary>
    public Element? Scroller { get; set; }
    public string Title { get; set; } = "";
    public bool IsCut { get; set; }

    /// <summary>The last is on top.</summary>
    public List<Element> Modals { get; } = [];

    /// <summary>`part` tells a row or a cell from its widget's others.</summary>
    public Element Add(Element parent, object widget, long part = -1)
    {
        var ids = Ids.GetOrCreateValue(widget);
        if (!ids.TryGetValue(part, out int id))
            ids[part] = id = Interlocked.Increment(ref lastId);
        var element = new Element(id, parent);
        if (ById.TryAdd(id, element))
            parent.Content.Add(element);
        return element;
    }

    public Element AddWindow(object window, string title, bool isModal)
    {
        var element = Add(Root, window).Says(title);
        element.Name = title;
        Title = Title == "" ? element.Name : Title;
        if (isModal)
        {
            (element.Role, element.Traits) = ("dialog", Traits.Modal);
            Modals.Add(element);
        }
        return element;
    }

    /// <summary>The rows to describe: of a long list, those around the ones in view.</summary>
    public IEnumerable<int> Rows(int count, int firstInView, int cells = 0)
    {
        int most = Math.Min(MostRows, Math.Max(MostInRows - ById.Count, 0) / (cells + 1));
        IsCut |= count > most;
        return Enumerable.Range(Math.Max(Math.Min(firstInView - most / 2, count - most), 0), Math.Min(count, most));
    }
}
