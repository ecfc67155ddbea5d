// What the bridge and its compiler take from .NET, and Mono's class library lacks.
namespace System.Runtime.CompilerServices
{
    static class IsExternalInit;

    sealed class InlineArrayAttribute : Attribute;
}

namespace Nsp
{
    sealed class TaskCompletionSource : TaskCompletionSource<bool>
    {
        public void SetResult() => SetResult(true);
        public bool TrySetResult() => TrySetResult(true);
    }

    sealed class ReferenceEqualityComparer : IEqualityComparer<object?>
    {
        public static readonly ReferenceEqualityComparer Instance = new();

        public new bool Equals(object? first, object? second) => first == second;
        public int GetHashCode(object? target) => RuntimeHelpers.GetHashCode(target);
    }

    sealed class PriorityQueue<T, TPriority>
    {
        readonly SortedDictionary<TPriority, Queue<T>> queues = [];

        public int Count { get; private set; }

        public void Enqueue(T item, TPriority priority)
        {
            if (!queues.TryGetValue(priority, out var queue))
                queues[priority] = queue = new();
            queue.Enqueue(item);
            Count++;
        }

        public T Dequeue() => TryDequeue(out var item, out _) ? item : throw new InvalidOperationException();

        public bool TryDequeue(out T item, out TPriority priority)
        {
            (priority, var queue) = queues.FirstOrDefault();
            item = queue == null ? default! : queue.Dequeue();
            if (queue?.Count == 0)
                queues.Remove(priority);
            Count -= queue == null ? 0 : 1;
            return queue != null;
        }
    }

    /// <summary>Only as the bits of a scalar.</summary>
    readonly record struct UInt128(ulong Low, ulong High)
    {
        public static implicit operator UInt128(ulong low) => new(low, 0);
        public static explicit operator long(UInt128 bits) => (long)bits.Low;
        public static explicit operator ulong(UInt128 bits) => bits.Low;
    }

    static class Missing
    {
        public static bool IsAssignableTo(this Type type, Type? other) => other?.IsAssignableFrom(type) == true;

        public static T CreateDelegate<T>(this MethodInfo method) where T : Delegate => (T)method.CreateDelegate(typeof(T));

        public static void UnsafeStart(this Thread thread) => thread.Start();

        public static IEnumerable<T> DistinctBy<T, TKey>(this IEnumerable<T> items, Func<T, TKey> key) =>
            items.GroupBy(key).Select(group => group.First());

        public static T? MaxBy<T, TKey>(this IEnumerable<T> items, Func<T, TKey> key) =>
            items.OrderByDescending(key).FirstOrDefault();

        public static Dictionary<TKey, T> ToDictionary<TKey, T>(this IEnumerable<KeyValuePair<TKey, T>> pairs) =>
            pairs.ToDictionary(pair => pair.Key, pair => pair.Value);
    }
}
