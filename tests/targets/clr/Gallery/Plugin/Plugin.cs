// Loaded late, into a context that can be unloaded.
using System;
using System.Runtime.CompilerServices;

public static class Extension
{
    public static int Uses;

    [ModuleInitializer]
    internal static void Announce() => AppContext.SetData("plugin", "initialised");

    public static void Use() => Uses++;
}
