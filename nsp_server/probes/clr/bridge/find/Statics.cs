namespace Nsp;

/// <summary>A class's static fields, which may be read only once its static constructor has run.</summary>
sealed class Statics
{
    readonly FieldInfo[] fields;
    readonly Shapes shapes;
    (string Name, FieldInfo Field)[]? shown;
    bool? isGenerated;

    public Type Type { get; }
    public bool IsReady { get; private set; }
    public bool IsEmpty => fields.Length == 0;

    /// <summary>Such as resources, and the tables of a serializer.</summary>
    public bool IsGenerated => isGenerated ??= HasAttribute(Type, "GeneratedCodeAttribute");

    /// <summary>A way to read each static that holds an object, whether or not the state shows it.</summary>
    public IEnumerable<Func<object?>> References =>
        fields.Where(field => IsReady && Read(field).Shape is { Type.IsValueType: false })
            .Select(field => (Func<object?>)(() => Read(field).Owner));

    public Statics(Type type, Shapes shapes)
    {
        (Type, this.shapes) = (type, shapes);
        fields = type.IsEnum || type.ContainsGenericParameters ? [] : Array.FindAll(
            type.GetFields(Layout.Declared | BindingFlags.Static),
            field =>
                !field.IsLiteral && !field.Attributes.HasFlag(FieldAttributes.HasFieldRVA) && Layout.NameOf(field) != ""
                    && !IsPerThread(field)
        );
        IsReady = IsEmpty || (type.TypeInitializer == null && !MayAwaitModuleInitializer(type.Module));
    }

    /// <summary>Asks the runtime about these, which are not ready yet.</summary>
    public static void Update(List<Statics> waiting)
    {
        bool[] answers = Runtime.AreInitialised(waiting.ConvertAll(each => each.fields[0]));
        for (int index = 0; index < answers.Length; index++)
            waiting[index].IsReady = answers[index];
    }

    public static bool HasStarted(Type type) =>
        type.TypeInitializer == null || Runtime.AreInitialised(
            [type.GetFields(Layout.Declared | BindingFlags.Static).First(field => !field.IsLiteral && !IsPerThread(field))]
        )[0];

    public void AddTo(Group group)
    {
        if (!IsReady)
            return;
        shown ??= [
            .. fields.Where(field => !Layout.IsMachinery(field, shapes))
                .Select(field => (Layout.NameOf(field), field))
                .DistinctBy(pair => pair.Item1)
        ];
        foreach (var (name, field) in shown)
            group.Add(name, Read(field));
    }

    public FieldInfo? Find(string name, StringComparison comparison = StringComparison.Ordinal) =>
        Array.Find(fields, field => Layout.NameOf(field).Equals(name, comparison))
        ?? Type.GetProperties(Layout.Declared | BindingFlags.Static)
            .Where(property => property.Name.Equals(name, comparison))
            .Select(property => Il.FieldReturnedBy(property.GetMethod))
            .FirstOrDefault(fields.Contains);

    /// <summary>Null while the class is not initialised.</summary>
    public Value? TryRead(FieldInfo field)
    {
        if (!IsReady)
            Update([this]);
        return IsReady ? Read(field) : null;
    }

    Value Read(FieldInfo field)
    {
        try
        {
            return shapes.ValueOf(field.GetValue(null));
        }
        catch (Exception)
        {
            return Value.Unreadable;
        }
    }

    static bool HasAttribute(Type type, string name)
    {
        try
        {
            return type.CustomAttributes.Any(attribute => attribute.AttributeType.Name == name);
        }
        catch (Exception error) when (Assemblies.IsLoadFailure(error))
        {
            return false;
        }
    }

    static bool IsPerThread(FieldInfo field)
    {
        try
        {
            return field.IsDefined(typeof(ThreadStaticAttribute));
        }
        catch (Exception error) when (Assemblies.IsLoadFailure(error))
        {
            return true;
        }
    }

    /// <summary>
    /// A module initializer is the first method of its module, and runs at the first touch of any static.
    /// </summary>
    static bool MayAwaitModuleInitializer(Module module)
    {
        try
        {
            return module.Assembly != Assembly.GetEntryAssembly()
                && module.ResolveMethod(0x06000001) is { Name: ".cctor", DeclaringType: null };
        }
        catch (Exception error) when (Assemblies.IsLoadFailure(error) || error is ArgumentException)
        {
            return false;
        }
    }
}
