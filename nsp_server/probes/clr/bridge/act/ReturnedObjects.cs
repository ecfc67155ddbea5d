namespace Nsp;

/// <summary>The last objects that calls returned, under the keys `$returned[N]`.</summary>
sealed class ReturnedObjects
{
    public const string Root = "$returned";
    const int Most = 64;

    readonly WeakReference?[] known = new WeakReference?[Most];
    readonly object?[] keptAlive = new object?[Most];
    int count;

    public IEnumerable<object> KeptAlive => keptAlive.OfType<object>();

    public object? this[int number] => number < count && number >= count - Most ? known[number % Most]?.Target : null;

    /// <summary>Returns the object's key.</summary>
    public string Add(object returned)
    {
        (known[count % Most], keptAlive[count % Most]) = (new WeakReference(returned), returned);
        return $"{Root}[{count++}]";
    }

#if !MONO
    /// <summary>What leads to one of these must not make it seem alive after the app has dropped it.</summary>
    public void StopKeepingAlive(IEnumerable<Found> found)
    {
        if (!KeptAlive.Any())
            return;
        var targets = found.Select(each => each.Target).OfType<object>().ToHashSet(ReferenceEqualityComparer.Instance);
        for (int index = 0; index < Most && targets.Count > 0; index++)
            if (keptAlive[index] is { } kept && Anchors.MayLeadTo(kept, targets!))
                keptAlive[index] = null;
    }
#endif

    public void StopKeepingAlive() => Array.Fill(keptAlive, null);
}
