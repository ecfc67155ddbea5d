namespace Nsp;

/// <summary>A control and where it lies among its siblings, whose own order is only that of painting.</summary>
sealed class Placed(object control)
{
    const int Slack = 8, Reach = 30;

    readonly int left = control.Get<int>("Left"), top = control.Get<int>("Top"), bottom = control.Get<int>("Bottom");

    public object Control => control;

    public static IEnumerable<Placed> InReadingOrder(List<Placed> siblings)
    {
        int line = int.MinValue;
        return siblings.OrderBy(each => each.top)
            .Select(each => (each, Line: line = each.top > line + Slack ? each.top : line))
            .OrderBy(pair => pair.Line).ThenBy(pair => pair.each.left)
            .Select(pair => pair.each);
    }

    /// <summary>The nearest label to its left with no other control between, else the one just above it.</summary>
    public string LabelAmong(List<Placed> siblings)
    {
        var beside = siblings.Where(each => each.left < left && each.top < Math.Min(bottom, top + Reach) - Slack / 2
            && each.bottom > top + Slack / 2).OrderBy(each => -each.left).Take(1);
        var above = siblings.Where(each => Math.Abs(each.left - left) <= Slack && each.top < top
            && each.bottom > top - Reach).OrderBy(each => -each.top).Take(1);
        // A check box before a field switches it on, and names it.
        var label = beside.Where(each => each.Control.Is("Label") || each.Control.Is("CheckBox"))
            .Concat(above.Where(each => each.Control.Is("Label")))
            .Select(each => FormsControls.Caption(each.Control).Trim().TrimEnd(':'));
        return label.FirstOrDefault(text => text != "") ?? "";
    }
}
