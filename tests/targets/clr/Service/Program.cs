// A synchronous Main, whose variables are on its stack, and a worker in the manner of a hosted service.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;

var orders = Enumerable.Range(0, 150).Select(id => new Order(id)).ToList();
var accounts = new Dictionary<string, Account> { ["ann"] = new() };
var working = new Worker().ExecuteAsync(CancellationToken.None);
Console.WriteLine("ready");
while (Console.ReadLine() is { } line)
{
    if (line == "order")
        orders.Add(new Order(orders.Count));
    Console.WriteLine(accounts.Count);
}
GC.KeepAlive((orders, working));

record Order(int Id);

class Account
{
    public int Balance = 5;
}

class Worker
{
    public async Task ExecuteAsync(CancellationToken stopping)
    {
        for (int rounds = 1; rounds > 0; rounds++)
            await Task.Delay(TimeSpan.FromHours(1), stopping);
    }
}
