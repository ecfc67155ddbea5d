using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;

namespace Gallery;

public class Order
{
    public string Sku { get; init; }
    public List<Point> Route { get; set; } = [];
}

// One of each kind of action.
public class Desk
{
    public static Desk Front = new();

    string _note = "none";
    int calls;

    public string Title { get; set; } = "desk";
    public string ApiKey { get; set; } = "planted-key-5150";
    public double Salary { get; } = 1234.5;
    public int Serial { get; init; } = 1;

    public string Note
    {
        get => _note;
        set => (_note, calls) = (value, calls + 1);
    }

    public static int Twice(int number) => 2 * number;
    public int Spare(int wanted) => Math.Max(0, wanted - calls);
    public int Spin(long rounds) { int sum = 0; while (rounds-- != 0) sum++; return sum; }
    public int Fall(int depth) => depth == 0 ? 0 : Fall(depth - 1) + 1;
    public int Locked() { lock (this) return calls; }
    [System.Runtime.CompilerServices.MethodImpl(System.Runtime.CompilerServices.MethodImplOptions.Synchronized)]
    public int Guarded() => calls;
    public int Indirect() => Guarded();
#nullable enable
    public string Send(string to, string? cc, string? bcc) => $"to {to}, cc {cc}, bcc {bcc}";
#nullable restore
    public string Post(string to, string cc, string bcc) => Send(to, cc, bcc);
    public int GetCount() => ++calls;

    public string Take(int value) => $"int {value}";
    public string Take(long value) => $"long {value}";
    public string Take(double value) => $"double {value}";
    public string Take(string value) => $"string {value}";
    public string Take(string value, int times) => $"string {value} x{times}";

    public object[] Narrow(
        byte small = 1, float single = 1, decimal amount = 1, Colour colour = Colour.Green, DateTime? when = null
    )
    {
        calls++;
        return [small, single, amount, colour, when];
    }

    public object[] Place(Order order, Dictionary<int, TimeSpan> delays, params Guid[] ids) => [order, delays, ids];
    public IEnumerable<int> Count(int to) { for (int next = 1; next <= to; next++) yield return next; }
    public async IAsyncEnumerable<int> Stream() { await Task.Yield(); yield return 7; }
    public object[] Parts() => [1, Thread.CurrentThread];
    public int Measure(string text) => text.Length;
    public string Repeat(int times) => new('x', times);

    public async Task<int> Later(CancellationToken cancel) { await Task.Delay(20, cancel); return 42; }
    public Task<Task<int>> Nested() => Task.Factory.StartNew(() => Later(default));
    public async ValueTask<string> Soon() { await Task.Yield(); return "soon"; }
    public async Task Sour() { await Task.Yield(); throw new InvalidOperationException("sour"); }
    public async void Careless() { await Task.Delay(10); throw new InvalidOperationException("careless"); }
    public async Task<int[]> Threads() {
        int first =
            Environment.CurrentManagedThreadId; await Task.Delay(1); return [first, Environment.CurrentManagedThreadId];
    }
    public Task Never() => Task.Delay(Timeout.Infinite);
    public void Quit() => Environment.Exit(3);
}

// No static leads to these.
public class Game(string name)
{
    public string Name = name;
    public Board Board = new();

    public int Play() => ++Board.Moves;
}

public class Board
{
    public int Moves;
}

public class Worker(int number)
{
    public int Number = number;

    public int Double() => 2 * Number;
}

public class Ghost
{
    public string Name = "dead";
}

public class Haunt
{
    public Ghost Ghost = new();

    ~Haunt() { }
}
