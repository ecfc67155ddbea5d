// A synchronous Main that replaces its variables, and statics that are held in ways that no key shows.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;

static class Program
{
    static Func<int> tally;

    static void Main(string[] arguments)
    {
        Hide();
        _ = Shelf.Letter;
        if (arguments is ["statics"])
        {
            Console.WriteLine("ready");
            while (Console.ReadLine() is { } order)
                Console.WriteLine(Obey(order));
            return;
        }
        if (arguments is ["deeper"])
        {
            Serve();
            return;
        }
        var cart = new Cart("first");
        var open = new List<Line> { new("tea") };
        var done = new List<Line> { new("milk") };
        Console.WriteLine("ready");
        while (Console.ReadLine() is { } line)
        {
            if (line.StartsWith("replace"))
                cart = new Cart(line);
            if (line == "reopen")
                open = [new("rice")];
            if (line.StartsWith("pin"))
                Board.Notes = new() { new() { Text = line } };
            if (line == "read")
                Board.Notes[0].Readers++;
            Console.WriteLine(line == "total" ? cart.Amounts.Sum() + open.Count - done.Count : Obey(line));
        }
    }

    static void Serve()
    {
        var ticket = new Ticket(0);
        Console.WriteLine("ready");
        while (Console.ReadLine() != null)
        {
            ticket = new Ticket(ticket.Number + 1);
            Console.WriteLine(ticket.Number);
        }
    }

    static void Hide() => tally = Drawer.Hidden();

    static object Obey(string line)
    {
        switch (line)
        {
            case "hide": Hide(); break;
            case "collections": return GC.CollectionCount(2);
            case "shuffle": new Thread(Shelf.Shuffle) { IsBackground = true }.Start(); break;
            case "crowd": Shelf.Rows = [.. Enumerable.Range(0, 400_000).Select(id => new Row(id))]; break;
        }
        return tally();
    }
}

public record Line(string Name);

public record Ticket(int Number);

public class Note
{
    public string Text;
    public int Readers { get; set; }
}

public static class Board
{
    public static List<Note> Notes { get; set; }
}

public class Cart(string name)
{
    public string Name = name;
    public List<int> Amounts = [];

    public void Add(int amount) => Amounts.Add(amount);
    public object[] Wrapped() => [this];
}

public class Drawer
{
    public int Coins;

    public int Drop() => ++Coins;

    internal static Func<int> Hidden()
    {
        var drawers = new[] { (1L, new Drawer()) };
        return () => drawers[0].Item2.Coins;
    }
}

public class Row(int id)
{
    public readonly int Id = id;
    public bool Held;

    public int Hold() => (Held = true) ? Id : 0;
}

public static class Shelf
{
    public static Row[] Rows;
    public static string Letter;

    static Shelf() => (Rows, Letter) = ([new(0), new(1), new(2)], new string('a', 70_000));

    public static int Pick(Row row) => row.Id;
    public static Row Make(int id) => new(id);
    public static Row First() => Rows[0];
    public static object[] Twice() => Enumerable.Repeat<object>(Enumerable.Range(0, 300).ToArray(), 2).ToArray();
    public static void Sign() => Letter = Letter[..^1] + "z";

    public static void Shuffle()
    {
        for (; ; Thread.SpinWait(2000), Thread.Yield())
            Rows = [Rows[1], Rows[2], Rows[0]];
    }
}
