using System.Reflection.Emit;

namespace Nsp;

/// <summary>What a method's code proves about it.</summary>
static class Il
{
    const int DeepestCall = 4, LongestBody = 1000, MostSteps = 10_000;

    // By the start of their names: instructions that write to nothing but the method's own frame.
    static readonly string[] Harmless =
        ("nop dup pop ret ldarg ldloc stloc ldc ldnull ldstr ldfld ldlen ldelem ldind br beq bne bge bgt ble blt switch"
        + " ceq cgt clt add sub mul div rem neg not and or xor shl shr conv isinst castclass volatile").Split(' ');

    static readonly Dictionary<short, OpCode> Codes = typeof(OpCodes)
        .GetFields()
        .Select(field => (OpCode)field.GetValue(null)!)
        .ToDictionary(code => code.Value);

    sealed record Instruction(string Name, int Operand, bool JumpsBack);

    public static FieldInfo? FieldReturnedBy(MethodInfo? getter) =>
        Unpadded(getter) switch
        {
            [{ Name: "ldarg.0" }, { Name: "ldfld" } load, { Name: "ret" }] => Resolve(getter!, load) as FieldInfo,
            [{ Name: "ldsfld" } load, { Name: "ret" }] => Resolve(getter!, load) as FieldInfo,
            _ => null,
        };

    public static FieldInfo? FieldSetBy(MethodInfo setter) =>
        Unpadded(setter) switch
        {
            [
                { Name: "ldarg.0" }, { Name: "ldarg.1" }, { Name: "stfld" } store, { Name: "ret" }
            ] when !setter.IsStatic => Resolve(setter, store) as FieldInfo,
            [{ Name: "ldarg.0" }, { Name: "stsfld" } store, { Name: "ret" }] => Resolve(setter, store) as FieldInfo,
            _ => null,
        };

    /// <summary>Whether the method, with all that it can call, is sure to end, and to write and lock nothing.</summary>
    public static bool OnlyReads(MethodInfo method)
    {
        int steps = MostSteps;
        return Reads(method, 0);

        // With no jump backwards and no recursion, no more instructions run than are counted here.
        bool Reads(MethodInfo current, int depth)
        {
            if (current.DeclaringType == typeof(Math) || current.DeclaringType == typeof(MathF))
                return Array.TrueForAll(current.GetParameters(), parameter => !parameter.ParameterType.IsByRef);
            if (current.DeclaringType == typeof(string)
                && current.Name is "get_Length" or "op_Equality" or "op_Inequality")
                return true;
            return depth <= DeepestCall && !current.MethodImplementationFlags.HasFlag(MethodImplAttributes.Synchronized)
                && Decode(current) is { } body && (steps -= body.Count) >= 0
                && body.TrueForAll(instruction => instruction.Name switch
                {
                    _ when instruction.JumpsBack => false,
                    "call" or "callvirt" => Resolve(current, instruction) is MethodInfo callee
                        && (instruction.Name == "call" || !callee.IsVirtual || callee.IsFinal)
                        && (!callee.IsStatic || StartsNoClass(callee, current))
                        && Reads(callee, depth + 1),
                    "ldsfld" => Resolve(current, instruction) is { } field && StartsNoClass(field, current),
                    "break" => false,
                    var name => Array.Exists(Harmless, start => name.StartsWith(start, StringComparison.Ordinal)),
                });
        }
    }

    /// <summary>
    /// How many variables of a class there are, where one is assigned in several places: in this method, or in one that
    /// it calls within `depth` steps. A caller must not touch the class, or its frame would hold such objects too.
    /// </summary>
    public static Dictionary<Type, int> ReassignedVariables(MethodInfo? method, int depth)
    {
        try
        {
            if (Decode(method, int.MaxValue) is not { } body)
                return [];
            var types = method!.GetMethodBody()!.LocalVariables.Select(variable => variable.LocalType).ToList();
            var found = body.Where(instruction => instruction.Name.StartsWith("stloc", StringComparison.Ordinal))
                .GroupBy(store => char.IsDigit(store.Name[^1]) ? store.Name[^1] - '0' : store.Operand)
                .Where(stores => stores.Count() > 1)
                .Select(stores => types[stores.Key])
                .Distinct()
                .ToDictionary(type => type, type => types.Count(other => other == type));
            var used = depth > 0 ? OwnMembers(method, body, "call", "callvirt", "newobj", "ldfld") : [];
            var touched = used
                .Select(each => (each as MethodInfo)?.ReturnType ?? (each as FieldInfo)?.FieldType
                    ?? each?.DeclaringType)
                .Concat(types);
            var deeper = used.OfType<MethodInfo>().SelectMany(callee => ReassignedVariables(callee, depth - 1));
            foreach (var alike in deeper.GroupBy(pair => pair.Key, pair => pair.Value))
                if (alike.Count() == 1 && !touched.Contains(alike.Key))
                    found[alike.Key] = alike.First();
            foreach (var given in method.GetParameters().Select(each => each.ParameterType))
                found.Remove(given);
            if (!method.IsStatic)
                found.Remove(method.DeclaringType!);
            return found;
        }
        catch (Exception error) when (Assemblies.IsLoadFailure(error))
        {
            return [];
        }
    }

    /// <summary>
    /// The classes of the fields that this method uses, and of its variables and parameters. Both take in the methods
    /// that it calls within `depth` steps, short of those that neither loop nor call, and so are over at once.
    /// </summary>
    public static (List<Type> Fields, List<Type> Variables) TypesHandled(MethodInfo? method, int depth)
    {
        List<Type> fields = [], variables = [];
        HashSet<MethodInfo> seen = [];
        List<MethodInfo> level = method == null ? [] : [method];
        try
        {
            for (; depth >= 0; depth--)
                level = [.. level.Where(seen.Add).SelectMany(Add)];
            return (fields, variables);
        }
        catch (Exception error) when (Assemblies.IsLoadFailure(error))
        {
            return ([], []);
        }

        IEnumerable<MethodInfo> Add(MethodInfo current)
        {
            if (Decode(current, int.MaxValue) is not { } body
                || !body.Exists(each => each.JumpsBack || each.Name is "call" or "callvirt"))
                return [];
            variables.AddRange(current.GetMethodBody()!.LocalVariables.Select(each => each.LocalType));
            variables.AddRange(current.GetParameters().Select(each => each.ParameterType));
            variables.AddRange(current.IsStatic ? [] : [current.DeclaringType!]);
            var used = OwnMembers(current, body, "call", "callvirt", "ldfld", "stfld", "ldsfld", "stsfld");
            fields.AddRange(
                used.Select(each => each is MethodInfo callee ? FieldReturnedBy(callee) ?? FieldSetBy(callee) : each)
                    .OfType<FieldInfo>()
                    .Select(field => field.FieldType)
            );
            return used.OfType<MethodInfo>();
        }
    }

    /// <summary>Only the assembly's own members, since resolving others would load theirs.</summary>
    static List<MemberInfo?> OwnMembers(MethodInfo method, List<Instruction> body, params string[] instructions) =>
        [
            .. body.Where(each => instructions.Contains(each.Name) && each.Operand >> 24 is 0x04 or 0x06)
                .DistinctBy(each => each.Operand)
                .Select(each => Resolve(method, each))
        ];

    /// <summary>The closure that the method makes before all else.</summary>
    public static Type? FirstTypeMade(MethodInfo? method) =>
        Decode(method, int.MaxValue) is [{ Name: "newobj" } first, ..] body && !body.Skip(1).Contains(first)
        && Resolve(method!, first)?.DeclaringType is { Name: ['<', '>', 'c', '_', ..] } type
            ? type
            : null;

    static bool StartsNoClass(MemberInfo used, MethodInfo user) =>
        used.DeclaringType is { } owner
            && (
                owner.TypeInitializer == null || owner.Assembly == typeof(int).Assembly
                    || (owner == user.DeclaringType && user.IsStatic)
            );

    /// <summary>A short body without what a debug build pads it with.</summary>
    static List<Instruction>? Unpadded(MethodInfo? method) =>
        Decode(method, longest: 16)?.FindAll(
            instruction =>
                instruction is not (
                    { Name: "nop" or "stloc.0" or "ldloc.0" or "volatile." } or { Name: "br.s", Operand: 0 }
                )
        );

    static List<Instruction>? Decode(MethodInfo? method, int longest = LongestBody)
    {
        if (BodyOf(method) is not { } bytes || bytes.Length > longest)
            return null;
        var body = new List<Instruction>();
        for (int at = 0; at < bytes.Length;)
        {
            if (!Codes.TryGetValue(bytes[at] == 0xFE ? (short)(0xFE00 | bytes[at + 1]) : bytes[at], out var code))
                return null;
            at += code.Size;
            int size = code.OperandType switch
            {
                OperandType.InlineNone => 0,
                OperandType.ShortInlineBrTarget or OperandType.ShortInlineI or OperandType.ShortInlineVar => 1,
                OperandType.InlineVar => 2,
                OperandType.InlineI8 or OperandType.InlineR => 8,
                OperandType.InlineSwitch => 4 + 4 * BitConverter.ToInt32(bytes, at),
                _ => 4,
            };
            int operand = size switch
            {
                1 => bytes[at],
                2 => BitConverter.ToUInt16(bytes, at),
                4 => BitConverter.ToInt32(bytes, at),
                _ => 0,
            };
            bool jumpsBack = code.OperandType switch
            {
                OperandType.ShortInlineBrTarget => (sbyte)operand < 0,
                OperandType.InlineBrTarget => operand < 0,
                OperandType.InlineSwitch => MemoryMarshal.Cast<byte, int>(bytes.AsSpan(at, size)).ToArray().Min() < 0,
                _ => false,
            };
            body.Add(new Instruction(code.Name!, operand, jumpsBack));
            at += size;
        }
        return body;
    }

    static byte[]? BodyOf(MethodInfo? method)
    {
        try
        {
            return method?.GetMethodBody()?.GetILAsByteArray();
        }
        catch (Exception error) when (Assemblies.IsLoadFailure(error))
        {
            return null;
        }
    }

    static MemberInfo? Resolve(MethodInfo method, Instruction instruction)
    {
        try
        {
            return method.Module.ResolveMember(
                instruction.Operand, method.DeclaringType?.GetGenericArguments(), method.GetGenericArguments()
            );
        }
        catch (Exception error) when (Assemblies.IsLoadFailure(error) || error is ArgumentException)
        {
            return null;
        }
    }
}
