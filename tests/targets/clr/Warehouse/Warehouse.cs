// The program that tests/targets/warehouse.py describes.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Numerics;
using System.Text;
using System.Threading;

public record Row(int id, string sender, string subject)
{
    public int size { get; set; } = id;
    public bool unread { get; set; } = true;

    public void resize(int size) => this.size = size;
}

public class Door
{
    public Annex room;
}

public enum Level { LOW = 0, HIGH = 2 }

public class Queue : Dictionary<string, int>
{
    public bool paused = true;
}

public class Plan
{
    public virtual int seats { get; set; } = 5;
}

public class ProPlan : Plan
{
    public override int seats => 99;
}

public class Kinds
{
    public BigInteger balance = 20 * BigInteger.Pow(10, 18), price = 100 * BigInteger.Pow(10, 18);
    public decimal share = 100m / 3, cap = 20m / 3, tenth = 0.1m, fifth = 0.2m;
    public Level level = Level.HIGH, floor = Level.LOW;
    public TimeSpan took = TimeSpan.FromSeconds(100), limit = TimeSpan.FromSeconds(90);
    public DateTime sent = new(2030, 1, 1, 0, 0, 0, DateTimeKind.Utc);
    public DateTime seen = new(2030, 1, 1, 0, 0, 0, 500, DateTimeKind.Utc);
    public HashSet<string> banned = new(StringComparer.OrdinalIgnoreCase) { "Mallory" };
    public Queue queue = new() { ["a"] = 1 };
    public Plan plan = new ProPlan();
}

public class Annex
{
    public string name = "Annex";
    public HashSet<string> tags = ["new"], seen = [];
    public Dictionary<int, double> prices = new() { [7] = 2.5 };
    public Dictionary<string, int> labels = [];
    public List<Row> shelf = [Row(0), Row(1)];
    public Row picked;
    public Door door = new();
    public Kinds kinds = new();

    public Annex() => (picked, door.room) = (shelf[1], this);

    public bool hasErrors => tags.Count > 0;

    internal static Row Row(int id) => new(id, $"user{id}@example.com", $"Subject {id}");

    public Row makeRow(int id) => Row(id);

    public void shelve(Row row) => shelf.Add(row);

    public string dashes(int count) => new('-', count);
}

public class Item(string sku, int quantity)
{
    public string sku { get; } = sku;
    public int quantity { get; set; } = quantity;
}

public class Warehouse
{
    public string name = "Central";
    public bool open = true;
    public double ratio = 0.5;
    public long big = 9007199254740993;
    public int revision, calls, token_count = 12;
    public string password = "hunter2-planted-secret";
    public Item featured;
    public List<Item> items = [new("A-1", 3), new("B-2", 0)];
    public List<string> notes = [];
    public List<Row> rows = [];
    public Annex annex;

    public int restock(string sku, int amount)
    {
        calls++;
        return items.Single(item => item.sku == sku).quantity += amount;
    }

    public string echo(string text) => string.Concat(text, "");

    public void fail() => throw new InvalidOperationException("the door is locked: " + password);

    public void hang() => Thread.Sleep(Timeout.Infinite);
}

static class Program
{
    static readonly Warehouse warehouse = new();

    static void Main()
    {
        using var ticker = new Timer(_ => Interlocked.Increment(ref warehouse.revision));
        Console.WriteLine(warehouse.open ? "ready" : "closed");
        while (Console.ReadLine() is { } line)
        {
            int number = line.Split(' ') is [not "label", var digits] ? int.Parse(digits) : 0;
            switch (line.Split(' ')[0])
            {
                case "bump":
                    Interlocked.Increment(ref warehouse.revision);
                    break;
                case "annex":
                    warehouse.annex = new Annex();
                    break;
                case "label":
                    warehouse.annex.labels[Encoding.UTF8.GetString(Convert.FromHexString(line["label x".Length..]))] = 1;
                    break;
                case "feature":
                    warehouse.featured = warehouse.items[0];
                    break;
                case "rows":
                    warehouse.rows = [.. Enumerable.Range(0, number).Select(Annex.Row)];
                    break;
                case "churn":
                    for (int index = 0; index < warehouse.rows.Count; index += 20)
                        warehouse.rows[index].size++;
                    break;
                case "tick":
                    ticker.Change(number == 0 ? Timeout.Infinite : 0, number == 0 ? 0 : Math.Max(1, 1000 / number));
                    break;
            }
            Console.WriteLine(line == "calls" ? warehouse.calls : "ok");
        }
    }
}
