namespace Nsp;

/// <summary>
/// One try at one input, on the toolkit's thread, so nothing runs between the checks and the input. `seen` gives a
/// node's identity as the daemon last saw it.
/// </summary>
sealed class Delivery(
    Toolkit toolkit, JsonElement input, Func<int, string?> seen, Hider hider, Action<Exception> noteError
)
{
    /// <summary>Gives what writes the answer, or null if the app simply got the input.</summary>
    public Action<Utf8JsonWriter>? Run()
    {
        var scene = toolkit.Describe();
        string kind = input.Text("kind");
        var element = input.Optional("aim") is { } aim ? Aimed(scene, aim)
            : (kind == "scroll" ? scene.Scroller : null) ?? scene.Focus;
        if (element == null)
            return Blocked(input.Optional("aim") == null ? "hidden" : "changed");
        if (scene.Modals is [.., var top] && !element.Lineage.Contains(top))
            return Blocked("covered", top.Id);
        if (element.Traits.HasFlag(Traits.Disabled) && kind is not ("hover" or "scroll"))
            return Blocked("disabled");
        if (kind is "click" or "fill" && element.Lineage.Select(each => each.IsCovered).FirstOrDefault(test => test != null)?.Invoke() == true)
            return Blocked("covered");
        switch (kind)
        {
            case "fill":
                return element.IsReadOnly ? Blocked("read_only") : Fill(element, input.GetProperty("value"));
            case "click":
                Send(Nearest(element, each => each.OnClick, "clicked"), ClickOf(input));
                break;
            case "press":
                Send(Nearest(element, each => each.OnPress, "given keys"), new Chord(input.Text("keys")));
                break;
            case "hover":
                Send(action => action(), Nearest(element, each => each.OnHover, "hovered over"));
                break;
            case "scroll" when input.Optional("aim") != null && input.Optional("by") == null:
                Send(action => action(), Nearest(element, each => each.OnReveal, "scrolled to"));
                break;
            case "scroll":
                Send(Nearest(element, each => each.OnWheel, "scrolled by the wheel"), PointOf(input.Optional("by")));
                break;
            default:
                throw Refusal.NotAvailable("In a .NET window NSP cannot drag. Use the app's keys, menus or methods.");
        }
        return null;
    }

    static Click ClickOf(JsonElement json)
    {
        string[] modifiers = json.GetProperty("modifiers").Strings();
        if (modifiers is not ([] or ["Control"]))
            throw Refusal.NotAvailable("In a .NET window a click takes only Control, to add a row to the selection.");
        int count = (int)json.GetProperty("count").GetInt64();
        return new Click(json.Text("button"), count, modifiers.Length > 0, PointOf(json.Optional("at")));
    }

    static (double X, double Y)? PointOf(JsonElement? json) =>
        json?.EnumerateArray().Select(each => each.GetDouble()).ToList() is [var x, var y] ? (x, y) : null;

    static T Nearest<T>(Element element, Func<Element, T?> way, string what) where T : class =>
        element.Lineage.Select(way).FirstOrDefault(found => found != null)
            ?? throw new Refusal($"This cannot be {what}. Choose another target.");

    /// <summary>The element, if what the daemon chose it by is as the daemon last saw it.</summary>
    Element? Aimed(Scene scene, JsonElement aim) =>
        aim.GetProperty("witnesses").EnumerateArray().Select(each => (int)each.GetInt64()).All(
            id => id == Scene.RootId || (scene.ById.TryGetValue(id, out var now) && now.Identity == seen(id))
        ) ? scene.ById.GetValueOrDefault((int)aim.GetProperty("node").GetInt64()) : null;

    static Action<Utf8JsonWriter> Blocked(string reason, int by = 0) => json =>
    {
        json.WriteString("blocked", reason);
        json.WriteNumber("by", by);
    };

    Action<Utf8JsonWriter>? Fill(Element element, JsonElement value)
    {
        bool isList = value.ValueKind == JsonValueKind.Array;
        string[] texts = isList ? value.Strings()
            : [value.ValueKind == JsonValueKind.String ? value.GetString()! : value.GetRawText()];
        var chosen = texts.Select(text => IndexOf(element.Options ?? [], text)).Distinct().OrderBy(at => at).ToList();
        object wanted;
        if (element.Checked != null)
        {
            wanted = texts is ["true" or "false"] ? texts[0] == "true"
                : throw new Refusal("This control is checked or not. Give true or false.");
            if (!wanted.Equals(element.Checked) || element.IsMixed)
                Send(element.OnClick!, new Click());
        }
        else if (element.OnChoose != null && !chosen.Contains(-1) && (!isList || element.Value is List<string>))
        {
            var labels = chosen.ConvertAll(index => element.Options![index]);
            wanted = element.Value is List<string> ? labels : labels[0];
            Send(element.OnChoose, chosen);
        }
        else if (element.OnFill != null && !isList)
        {
            wanted = element.Value is double ? NumberOf(texts[0]) : texts[0].Replace("\r\n", "\n");
            Send(element.OnFill, texts[0]);
        }
        else
        {
            throw new Refusal(element.Options != null
                ? "The list has no such option. Read its options on the screen."
                : "This control takes no such value. Click it, or fill a field.");
        }
        return ReadBack(element.Id, wanted);
    }

    /// <summary>A field that has gone was taken up by the app.</summary>
    Action<Utf8JsonWriter>? ReadBack(int id, object wanted)
    {
        object? held = null;
        string reason = "The field holds another value.";
        try
        {
            var now = toolkit.Describe().ById.GetValueOrDefault(id);
            held = wanted is bool ? now?.IsMixed == true ? "mixed" : now?.Checked : now?.Value;
            // A password field may keep its text elsewhere, and hold a mask for each character.
            if (now?.Traits.HasFlag(Traits.Secret) == true && held is string mask && Element.IsMask(mask)
                && mask.Length == (wanted as string)?.Length)
                return null;
            if (held == null || held.Equals(wanted)
                || (held is List<string> labels && labels.SequenceEqual((List<string>)wanted)))
                return null;
        }
        catch (Exception error)
        {
            reason = $"The screen could not be read back ({error.GetType().Name}).";
        }
        return json =>
        {
            json.WriteString("not_taken", reason);
            Element.WriteValue(json, held, hider);
        };
    }

    public static double NumberOf(string text) =>
        double.TryParse(text, NumberStyles.Float, CultureInfo.InvariantCulture, out double number)
        && Math.Abs(number) < 1e28 ? number : throw new Refusal("This control takes a number.");

    static int IndexOf(List<string> labels, string text) =>
        labels.IndexOf(text) is >= 0 and var exact
            ? exact
            : labels.FindIndex(label => label.Trim().Equals(text.Trim(), StringComparison.OrdinalIgnoreCase));

    /// <summary>A way to operate an element refuses only before it has done anything.</summary>
    void Send<T>(Action<T> operate, T argument)
    {
        try
        {
            operate(argument);
        }
        catch (Exception error) when (error is not Refusal)
        {
            noteError(error);
            // A fault in the bridge's own use of the toolkit is not the app's to handle.
            if (error is not MissingMethodException)
                toolkit.Report(error);
        }
    }
}
