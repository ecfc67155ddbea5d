// One of each kind of value, and traps that count every time reading runs the app's code.
#pragma warning disable CS0169, CS0414, CS0649, CS9113
using System;
using System.Collections;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Collections.Immutable;
using System.Collections.ObjectModel;
using System.Linq;
using System.Numerics;
using System.Text;
using System.Threading;

namespace Gallery;

public enum Colour { Red, Green }

[Flags]
public enum Sides : sbyte { Left = 1, Right = 2, Back = -128 }

public record Point(int X, int Y);

public record struct Span(string Label, Point From, decimal? Cost);

public class Person(string name)
{
    public string Name => name;
    public Person Friend;
}

public static class Scalars
{
    public static long Least = long.MinValue;
    public static ulong Most = ulong.MaxValue;
    public static sbyte Small = -3;
    public static double Whole = 2, Missing = double.NaN, Huge = 1e300;
    public static float Tenth = 0.1f;
    public static decimal Price = 19.99m, Fine = 0.1234567890123456789012345678m;
    public static BigInteger Vast = BigInteger.Pow(10, 30), Modest = 12;
    public static char Letter = 'é';
    public static string Broken = "a\ud800b";
    public static Colour Colour = Colour.Green;
    public static Sides Sides = Sides.Left | Sides.Back;
    public static int? Nothing, Something = 4;
    public static DateTime Noon = new(2024, 2, 29, 12, 0, 0, DateTimeKind.Utc);
    public static DateTimeOffset Local = new(2024, 2, 29, 12, 0, 0, 500, TimeSpan.FromHours(2));
    public static DateOnly Day = new(2024, 2, 29);
    public static TimeSpan Wait = TimeSpan.FromSeconds(90.5);
    public static Guid Id = new("00112233-4455-6677-8899-aabbccddeeff");
    public static Uri Home = new("https://example.com/a");
    public static StringBuilder Draft = new("dear");
    public static Exception Fault = new TimeoutException("late");
    public static object Worker = new Thread(() => { }) { Name = "idle" };
    public static object Kind = typeof(Scalars).Assembly;
    public static System.Text.Json.Nodes.JsonObject Loose = new() { ["a"] = 1 };
    public static Action Callback = () => { };
    [ThreadStatic] public static int PerThread;

    public static int Total { get; set; } = 5;
}

public static class Containers
{
    public static int[,] Grid = { { 1, 2 }, { 3, 4 } };
    public static Span[] Spans = [new("first", new(1, 2), 1.5m)];
    public static (int, string) Pair = (1, "one");
    public static Vector2 Heading = new(1, 0.5f);
    public static Dictionary<string, int> Prefs = new() { ["font.size"] = 12, ["a\"\n"] = 1, ["plain"] = 2 };
    public static SortedDictionary<Colour, bool> ByColour = new() { [Colour.Red] = true };
    public static ConcurrentDictionary<int, string> ByNumber = new() { [7] = "seven" };
    public static Dictionary<Point, string> ByPoint = new() { [new(1, 2)] = "here" };
    public static Hashtable Clashing = new() { [1] = "same", ["1"] = "same" };
    public static HashSet<string> Tags = ["new"];
    public static Queue<int> Line = new([1, 2]);
    public static ObservableCollection<string> Watched = ["seen"];
    public static ImmutableArray<int> Frozen = [3];
    public static ImmutableDictionary<string, int> Fixed = ImmutableDictionary<string, int>.Empty.Add("one", 1);
    public static Dictionary<string, int> Empty = [];
    public static object Anonymous = new { Size = 3 };
    public static Vendor.Gauge Gauge = new();
}

public static class Graph
{
    public static Person Ann = new("Ann");
    public static List<int> Alias;
    public static List<int> Large = [.. Enumerable.Range(0, 300)];
    public static Dictionary<string, int> Busy = [];

    static Graph() => Ann.Friend = new("Bob") { Friend = Ann };
}

public static class Traps
{
    public static int Sprung;
    public static Nosy Nosy = new();
    public static Lazy<int> Later = new(() => ++Sprung);
    public static IEnumerable<int> Query = Enumerable.Range(0, 2).Select(_ => ++Sprung);
    public static NosyList List = new() { 1 };
    public static NosyMap Map = new() { ["one"] = 1 };
    public static Unhurried Unhurried = new();
}

public class Nosy
{
    public int Plain = 1;
    public int Counted => ++Traps.Sprung;

    public override string ToString() => $"{++Traps.Sprung}";
    public override int GetHashCode() => ++Traps.Sprung;
    public override bool Equals(object other) => ++Traps.Sprung < 0;
}

public class NosyList : List<int>, IEnumerable
{
    IEnumerator IEnumerable.GetEnumerator() => new[] { ++Traps.Sprung }.GetEnumerator();
}

public class NosyMap : Dictionary<string, int>, IDictionary
{
    IDictionaryEnumerator IDictionary.GetEnumerator() => new Hashtable { [0] = ++Traps.Sprung }.GetEnumerator();
}

// Has an instance, though its statics have not been initialised.
public class Unhurried
{
    public static int Late = ++Traps.Sprung;
    public int Early = 2;
}

public static class Sleeper
{
    public static string Mood { get; }

    static Sleeper() => Mood = $"awake {++Traps.Sprung}";
}
