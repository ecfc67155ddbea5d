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
            if (isBracket && at < path.Length && path[at] == '"')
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

    /// <summary>
    /// Takes the steps from `first` on. Null where they lead nowhere. `passed` gathers the objects on the way, each
    /// with the number of steps to it.
    /// </summary>
    public static Value? Follow(
        Value value, List<Step> steps, int first = 0, List<(object, int)>? passed = null, bool shownOnly = false
    )
    {
        for (int index = first; index < steps.Count; index++)
        {
            var (step, inner) = (steps[index], value.Unwrapped());
            var holder = inner.Owner is Group group ? group.Instance : inner;
            if (holder.Identity is { } identity)
                passed?.Add((identity, index));
            var next = Contents.ChildOf(inner.Opened(), step)
                ?? (shownOnly ? null : Field(holder, step) ?? Field(value, step));
            if (next == null)
                return null;
            value = next.Value;
        }
        return value;
    }

    static Value? Field(Value parent, Step step) =>
        step.Name != null && parent.Owner != null && parent.Owner is not (string or Array)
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
