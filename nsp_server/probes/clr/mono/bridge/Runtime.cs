using System.Diagnostics;

namespace Nsp;

/// <summary>What the bridge asks of the runtime itself, as Mono answers it.</summary>
static class Runtime
{
    public const string Library = "libmono-profiler-nsp.so";
    public const MethodImplOptions Hot = default;
    const string Mono = "__Internal";

    public static long NowMs => Stopwatch.GetTimestamp() / (Stopwatch.Frequency / 1000);

    /// <summary>Mono does not say.</summary>
    public static long? FreeHeap => null;

    /// <summary>By token, from an object's first field. Mono counts its header of two words even in a struct.</summary>
    public static Dictionary<int, int> Offsets(Type type, FieldInfo[] fields) =>
        fields.ToDictionary(
            field => field.MetadataToken, field => mono_field_get_offset(field.FieldHandle.Value) - 2 * IntPtr.Size
        );

    public static bool IsFunctionPointer(Type type) => type.Name == "MonoFNPtrFakeClass";

    public static bool IsNullable(ParameterInfo parameter) => Nullable.GetUnderlyingType(parameter.ParameterType) != null;

    public static int ItemSize(Type array) => mono_array_element_size(ClassOf(array));

    /// <summary>After the array's bounds and its length.</summary>
    public static nint FirstItem(in Value array) => 2 * IntPtr.Size;

    public static bool[] AreInitialised(List<FieldInfo> statics) =>
        [.. statics.Select(field => nsp_has_started(ClassOf(field.DeclaringType)))];

    /// <summary>Mono unloads only whole domains, and the bridge sees none but the first.</summary>
    public static IEnumerable<Assembly> Loaded() => AppDomain.CurrentDomain.GetAssemblies();

    public static void WatchUnloading(Assembly assembly) { }

    public static int Unloads => 0;

    static nint ClassOf(Type type) => mono_class_from_mono_type(type.TypeHandle.Value);

    [DllImport(Library)]
    static extern bool nsp_has_started(nint type);

    [DllImport(Mono)]
    static extern nint mono_class_from_mono_type(nint type);

    [DllImport(Mono)]
    static extern int mono_field_get_offset(nint field);

    [DllImport(Mono)]
    static extern int mono_array_element_size(nint type);
}
