using System.Runtime.Loader;

namespace Nsp;

/// <summary>What the bridge asks of the runtime itself. Mono has its own file of this name.</summary>
static unsafe class Runtime
{
    public const string Library = "nsp_clr";
    public const MethodImplOptions Hot = MethodImplOptions.AggressiveOptimization;

    static int unloads;

    public static long NowMs => Environment.TickCount64;

    /// <summary>The bytes that are left under the heap's limit, if that is known.</summary>
    public static long? FreeHeap =>
        GC.GetGCMemoryInfo() is { TotalAvailableMemoryBytes: > 0 } heap
            ? heap.TotalAvailableMemoryBytes - heap.HeapSizeBytes + heap.FragmentedBytes
            : null;

    /// <summary>Of the instance fields that the type itself declares, by token, from an object's first field.</summary>
    public static Dictionary<int, int> Offsets(Type type, FieldInfo[] fields)
    {
        var places = new Native.FieldOffset[fields.Length];
        fixed (Native.FieldOffset* first = places)
            Native.Layout(type.TypeHandle.Value, first, places.Length, out _);
        var offsets = new Dictionary<int, int>();
        foreach (var place in places)
            offsets[place.Token] = place.Offset - (type.IsValueType ? 0 : sizeof(nint));
        return offsets;
    }

    public static bool IsFunctionPointer(Type type) => type.IsFunctionPointer;

    public static bool IsNullable(ParameterInfo parameter) =>
        new NullabilityInfoContext().Create(parameter).WriteState == NullabilityState.Nullable;

    public static int ItemSize(Type array) => Native.ItemSize(array.TypeHandle.Value);

    public static nint FirstItem(in Value array) =>
        Unsafe.ByteOffset(ref array.Data, ref MemoryMarshal.GetArrayDataReference((Array)array.Owner!));

    /// <summary>For each of these static fields, whether its class's constructor has run.</summary>
    public static bool[] AreInitialised(List<FieldInfo> statics)
    {
        var questions = new Native.Question[statics.Count];
        for (int index = 0; index < questions.Length; index++)
            questions[index] = new(statics[index].DeclaringType!.TypeHandle.Value, statics[index].MetadataToken);
        fixed (Native.Question* first = questions)
            Native.AskInitialised(first, questions.Length);
        return Array.ConvertAll(questions, question => question.IsInitialised != 0);
    }

    /// <summary>A context that has begun to unload is no longer among `All`.</summary>
    public static IEnumerable<Assembly> Loaded()
    {
        var contexts = AssemblyLoadContext.All.ToHashSet();
        return AppDomain.CurrentDomain.GetAssemblies().Where(
            assembly => !assembly.IsCollectible || contexts.Contains(AssemblyLoadContext.GetLoadContext(assembly)!)
        );
    }

    /// <summary>Rises when an assembly that was given to `WatchUnloading` begins to unload.</summary>
    public static int Unloads => unloads;

    public static void WatchUnloading(Assembly assembly)
    {
        if (!assembly.IsCollectible || AssemblyLoadContext.GetLoadContext(assembly) is not { } context)
            return;
        context.Unloading -= CountUnload;
        context.Unloading += CountUnload;
    }

    static void CountUnload(AssemblyLoadContext _) => Interlocked.Increment(ref unloads);
}
