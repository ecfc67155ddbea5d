namespace Nsp;

/// <summary>Follows keys, and the paths of signatures, through fields alone.</summary>
static class Paths
{
    public static List<Step> Parse(string path)
    {
        var steps = new List<Step>();
        for (int at = 0; at < path.Length || steps.Count == 0;)
        {
            bool isBracket = at > 0 && path[at] == '[';
            if (at > 0 && path[at++] is not ('.' or '['))
                throw Malformed(path);
            int start = at;
            if (isBracket && path.AsSpan(at) is ['"', ..])
            {
                for (at++; at < path.Length && path[at] != '"'; at++)
                    at += path[at] == '\\' ? 1 : 0;
                steps.Add(new Step(Unquoted(path[start..Math.Min(++at, path.Length)]) ?? throw Malformed(path)));
            }
            else
            {
                while (at < path.Length && (Keys.IsNamePart(path[at]) || char.IsLetter(path[at])))
                    at++;
                string word = at > start ? path[start..at] : throw Malformed(path);
                steps.Add(
                    isBracket && int.TryParse(word, out int index)
                        ? new Step(null, index)
                        : new Step(word, IsParameter: isBracket)
                );
            }
            if (isBracket && (at >= path.Length || path[at++] != ']'))
                throw Malformed(path);
        }
        return steps;
    }

    /// <summary>Null where the path leads nowhere. `passed` gathers the objects on the way.</summary>
    public static Value? Follow(
        Value value, IEnumerable<Step> steps, List<object>? passed = null, bool shownOnly = false
    )
    {
        foreach (var step in steps)
        {
            var inner = value.Unwrapped();
            var holder = inner.Owner is Group group ? group.Instance : inner;
            if (holder.Identity is { } identity)
                passed?.Add(identity);
            if ((Child(inner, step) ?? (shownOnly ? null : Field(holder, step) ?? Field(value, step))) is not { } next)
                return null;
            value = next;
        }
        return value;
    }

    static Value? Child(Value parent, Step step)
    {
        if (Contents.Of(parent, step.Name == null && parent.Shape.Kind != Kind.Map ? step.Index + 1 : int.MaxValue)
            is not { } contents)
            return null;
        if (contents.IsList)
            return step.Name == null && step.Index < contents.Count ? contents[step.Index] : null;
        for (int index = 0; index < contents.Count; index++)
            if (contents.NameAt(index) == step.Name)
                return contents[index];
        return null;
    }

    static Value? Field(Value parent, Step step) =>
        step.Name != null && parent.Shape.Kind != Kind.Unreadable && parent.Owner is not (string or Array)
            ? parent.Shape.Find(step.Name)?.In(parent)
            : null;

    static string? Unquoted(string quoted)
    {
        try
        {
            using var document = JsonDocument.Parse(quoted);
            return document.RootElement.GetString();
        }
        catch (Exception error) when (error is JsonException or InvalidOperationException)
        {
            return null;
        }
    }

    static Refusal Malformed(string path) => new($"`{path}` is not a path. Write it as Type.field.list[0][\"name\"].");
}
