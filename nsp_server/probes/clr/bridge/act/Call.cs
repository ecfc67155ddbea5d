namespace Nsp;

/// <summary>A checked call into the app, which has not begun.</summary>
sealed class Call(Plan plan, int mostItems)
{
    /// <summary>Calls on this thread. It never throws: whatever happens is told through `ended`.</summary>
    public async void Run(TaskCompletionSource<object?> ended, SynchronizationContext? ui)
    {
        try
        {
            ended.SetResult(await InScope(ui).ConfigureAwait(false));
        }
        catch (Exception error)
        {
            ended.SetException(error is TargetInvocationException { InnerException: { } thrown } ? thrown : error);
        }
    }

    /// <summary>Disposing of the scope is part of the call, since a unit of work may commit then.</summary>
    async Task<object?> InScope(SynchronizationContext? ui)
    {
        var scope = plan.Container?.Open();
        await using var disposal = scope as IAsyncDisposable;
        var method = plan.Bound!.Method;
        object? target = plan.Service is var (wanted, key, _) ? Container.Resolve(scope!, wanted, key) : plan.Target;
        object?[] arguments = Array.ConvertAll(plan.Bound.Arguments, build => build(scope));
        object? returned = method.ReturnType == typeof(void) && IsAsync(method, target)
            ? new AsyncVoidContext(ui).Watch(() => method.Invoke(target, arguments))
            : method.Invoke(target, arguments);
        var declared = method.ReturnType;
        if (returned?.GetType() is { Name: "ValueTask" or "ValueTask`1" } type)
            returned = type.GetMethod(nameof(ValueTask.AsTask))!.Invoke(returned, null);
        // `StartNew(async …)` gives a task whose result is the task that does the work.
        while (returned is Task task)
        {
            await task;
            var result = task.GetType().GetProperty(nameof(Task<object>.Result));
            returned = result is null or { PropertyType.Name: "VoidTaskResult" } ? null : result.GetValue(task);
            declared = result?.PropertyType ?? declared;
        }
        if (declared.Name == "IAsyncEnumerable`1" && returned != null)
            return await ((Task<List<object?>>)typeof(Call)
                .GetMethod(nameof(Gather), BindingFlags.NonPublic | BindingFlags.Instance)!
                .MakeGenericMethod(declared.GenericTypeArguments)
                .Invoke(this, [returned])!);
        return MayBeLazy(declared) && returned is IEnumerable items && IsLazy(items)
            ? items.Cast<object?>().Take(mostItems + 1).ToList()
            : returned;
    }

    /// <summary>An interface or a base class does not say whether the method that will run is `async`.</summary>
    static bool IsAsync(MethodInfo method, object? target) =>
        method.IsDefined(typeof(AsyncStateMachineAttribute))
        || (method.IsVirtual && Array.Exists(
            target!.GetType().GetMethods(BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance),
            own => own.Name.EndsWith(method.Name) && own.IsDefined(typeof(AsyncStateMachineAttribute))
        ));

    /// <summary>Whether more of the app's code may run after a method has returned a value of this type.</summary>
    public static bool MayBeLazy(Type declared) =>
        declared.IsInterface || declared.IsAssignableTo(typeof(IEnumerator)) || declared.IsAssignableTo(typeof(Task))
        || declared.Name is "ValueTask" or "ValueTask`1" or "KeyCollection" or "ValueCollection";

    /// <summary>An iterator, a query or a view has no items until it is run, which is part of the call.</summary>
    static bool IsLazy(IEnumerable items) =>
        items is IEnumerator or IQueryable
        || items.GetType() is { Namespace: "System.Linq" } or { Name: "KeyCollection" or "ValueCollection" };

    async Task<List<object?>> Gather<T>(IAsyncEnumerable<T> source)
    {
        var items = new List<object?>();
        await foreach (var item in source)
        {
            items.Add(item);
            if (items.Count > mostItems)
                break;
        }
        return items;
    }
}
