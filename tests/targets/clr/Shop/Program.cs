// An ASP.NET Core app whose orders are in a file, which a scoped unit of work writes when it is disposed of.
using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text.Json;
using System.Threading;
using System.Threading.Tasks;
using Microsoft.AspNetCore.Builder;
using Microsoft.Extensions.DependencyInjection;
using Microsoft.Extensions.Hosting;
using Microsoft.Extensions.Logging;
using Microsoft.Extensions.Options;

var builder = WebApplication.CreateBuilder(args);
builder.Logging.ClearProviders();
builder.Host.UseDefaultServiceProvider(options => options.ValidateScopes = true);
builder.Services.Configure<ShopOptions>(options => options.Currency = "EUR");
builder.Services.AddSingleton(new Counters());
builder.Services.AddSingleton<IStock, Stock>();
builder.Services.AddKeyedSingleton<IStock, Stock>("annex");
builder.Services.AddScoped<UnitOfWork>();
builder.Services.AddScoped<Orders>();
builder.Services.AddScoped<IOrders>(services => new AuditedOrders(
    services.GetRequiredService<Orders>(), services.GetRequiredService<Counters>()
));
var app = builder.Build();
app.MapGet("/", () => "Shop");
app.MapGet("/orders", (IOrders orders) => orders.All());
app.MapGet("/stock", (IStock stock) => stock.Levels());
app.MapGet("/counters", (Counters counters) => new { counters.Opened, counters.Disposed, counters.Audit });
app.MapGet("/collections", () => GC.CollectionCount(2));
app.MapGet("/slow", async (Orders orders, CancellationToken left) => await Task.Delay(Timeout.Infinite, left));
app.MapPost("/orders/{id}/ship", Endpoints.Ship);
app.Lifetime.ApplicationStarted.Register(() => Console.WriteLine($"ready {app.Urls.First()}"));
app.Run();

public class ShopOptions
{
    public string Currency { get; set; }
}

public class Counters
{
    public int Opened, Disposed;
    public ConcurrentQueue<string> Audit = [];
}

public class Order
{
    public int Id { get; set; }
    public string Sku { get; set; }
    public string Status { get; set; } = "open";
}

public interface IStock
{
    Dictionary<string, int> Levels();
    int Restock(string sku, int amount);
}

public class Stock(IOptions<ShopOptions> options, Counters counters) : IStock
{
    readonly ConcurrentDictionary<string, int> levels = new() { ["tea"] = 3, ["rice"] = 1 };
    readonly string currency = options.Value.Currency;

    public Dictionary<string, int> Levels() => new(levels);

    public int Restock(string sku, int amount)
    {
        counters.Audit.Enqueue($"restock {sku} in {currency}");
        return levels.AddOrUpdate(sku, amount, (_, level) => level + amount);
    }
}

public sealed class UnitOfWork : IAsyncDisposable
{
    static readonly string Path = System.IO.Path.Combine(Environment.GetEnvironmentVariable("HOME"), "orders.json");

    readonly Counters counters;

    public List<Order> Orders { get; } = File.Exists(Path)
        ? JsonSerializer.Deserialize<List<Order>>(File.ReadAllText(Path))
        : [.. Enumerable.Range(1, 5).Select(id => new Order { Id = id, Sku = "tea" })];
    public bool IsDirty { get; set; }

    public UnitOfWork(Counters counters) => Interlocked.Increment(ref (this.counters = counters).Opened);

    public async ValueTask DisposeAsync()
    {
        Interlocked.Increment(ref counters.Disposed);
        if (Orders.Exists(order => order.Sku == ""))
            throw new InvalidDataException("an order needs a sku");
        if (IsDirty)
            await File.WriteAllTextAsync(Path, JsonSerializer.Serialize(Orders));
    }
}

public interface IOrderList
{
    IEnumerable<Order> All();
}

public interface IOrders : IOrderList
{
    Order Place(string sku);
    Task<Order> Cancel(int id);
}

public class Orders(UnitOfWork work) : IOrders
{
    public IEnumerable<Order> All() => work.Orders.OrderBy(order => order.Id);

    public Order Place(string sku)
    {
        work.Orders.Add(new Order { Id = work.Orders.Count + 1, Sku = sku });
        work.IsDirty = true;
        return work.Orders[^1];
    }

    public async Task<Order> Cancel(int id)
    {
        await Task.Yield();
        return Endpoints.Change(work, id, "cancelled");
    }
}

public class AuditedOrders(Orders inner, Counters counters) : IOrders
{
    public IEnumerable<Order> All() => inner.All();
    public Order Place(string sku) => inner.Place(sku);

    public Task<Order> Cancel(int id)
    {
        counters.Audit.Enqueue($"cancel {id}");
        return inner.Cancel(id);
    }
}

public static class Endpoints
{
    public static Order Ship(int id, UnitOfWork work) => Change(work, id, "shipped");

    internal static Order Change(UnitOfWork work, int id, string status)
    {
        var order = work.Orders.Find(each => each.Id == id) ?? throw new KeyNotFoundException($"no order {id}");
        (order.Status, work.IsDirty) = (status, true);
        return order;
    }
}
