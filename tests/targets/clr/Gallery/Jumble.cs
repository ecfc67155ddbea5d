using System;
using System.Collections.Generic;

namespace Gallery;

// Lists and maps that change at random, the same way in every run.
public static class Jumble
{
    static readonly Random Dice = new(7);

    public static string Mutate(bool shares)
    {
        Tangle.Root ??= [];
        for (int count = 0; count < 12; count++)
        {
            var holders = Reachable();
            var holder = holders[Dice.Next(holders.Count)];
            object value = Dice.Next(8) switch
            {
                0 or 1 => new List<object>(),
                2 or 3 => new Dictionary<string, object>(),
                4 when shares => holders[Dice.Next(holders.Count)],
                5 => $"text {Dice.Next(3)}",
                6 => null,
                _ => Dice.Next(3),
            };
            bool removes = Dice.Next(6) == 0;
            if (holder is List<object> list && removes && list.Count > 0)
                list.RemoveAt(Dice.Next(list.Count));
            else if (holder is List<object> longer)
                longer.Insert(Dice.Next(longer.Count + 1), value);
            else if (removes)
                ((Dictionary<string, object>)holder).Remove($"key {Dice.Next(6)}");
            else
                ((Dictionary<string, object>)holder)[$"key {Dice.Next(6)}"] = value;
        }
        return "ok";
    }

    static List<object> Reachable()
    {
        List<object> found = [Tangle.Root];
        for (int index = 0; index < found.Count; index++)
            foreach (
                object child in found[index] as IEnumerable<object> ?? ((Dictionary<string, object>)found[index]).Values
            )
                if (child is List<object> or Dictionary<string, object> && !found.Contains(child))
                    found.Add(child);
        return found;
    }
}

public static class Tangle
{
    public static List<object> Root;
}
