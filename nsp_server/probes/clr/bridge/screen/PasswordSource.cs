namespace Nsp;

/// <summary>
/// A signature's way to the passwords that an app keeps: a class, and then methods with their arguments. A collection
/// that lacks the next method stands for each of its items.
/// </summary>
sealed class PasswordSource(JsonElement json)
{
    public IEnumerable<string> Read()
    {
        string name = json.Text("class");
        IEnumerable<object> found = Runtime.Loaded().Select(assembly => assembly.GetType(name)).OfType<Type>().Take(1);
        foreach (var step in json.GetProperty("calls").EnumerateArray().Select(each => each.EnumerateArray().ToList()))
        {
            object?[] arguments = [.. step.Skip(1).Select(Plain)];
            var methods = new Dictionary<Type, MethodInfo?>();
            IEnumerable<object> Call(object target)
            {
                var type = target as Type ?? target.GetType();
                if (!methods.TryGetValue(type, out var method))
                    methods[type] = method = Dispatch.Methods(type, step[0].GetString()!)
                        .Find(each => each.GetParameters().Length == arguments.Length);
                return method != null ? new[] { method.Invoke(target, arguments) }.OfType<object>()
                    : target is IEnumerable items ? items.OfType<object>().SelectMany(Call)
                    : throw new Refusal($"{type} has no method `{step[0].GetString()}`. Correct the signature's `passwords`.");
            }

            found = found.SelectMany(Call);
        }
        return found.Select(each => each is char[] letters ? new string(letters) : (string)each);
    }

    static object? Plain(JsonElement value) =>
        value.ValueKind == JsonValueKind.String ? value.GetString() : value.GetBoolean();
}
