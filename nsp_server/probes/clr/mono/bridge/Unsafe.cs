#pragma warning disable CS8500 // Pointers to references.

namespace Nsp;

/// <summary>By plain pointers, which is sound on Mono: its collector pins whatever a stack or register points into.</summary>
static unsafe class Unsafe
{
    public static T As<T>(object? target) where T : class => *(T*)&target;

    public static ref TTo As<TFrom, TTo>(ref TFrom source)
    {
        fixed (TFrom* place = &source)
            return ref *(TTo*)place;
    }

    public static ref byte AddByteOffset(ref byte source, nint offset)
    {
        fixed (byte* place = &source)
            return ref place[offset];
    }

    public static T ReadUnaligned<T>(ref byte source) => As<byte, T>(ref source);
}
