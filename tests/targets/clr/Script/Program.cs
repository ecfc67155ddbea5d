// Top-level statements: all of its state is in the variables of an async Main.
using System;
using System.Collections.Generic;
using System.Threading.Tasks;

var lines = new List<string>();
Console.WriteLine("ready");
while (await Task.Run(Console.ReadLine) is { } line)
{
    lines.Add(line);
    Console.WriteLine(lines.Count);
}
