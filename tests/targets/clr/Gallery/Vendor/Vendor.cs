// Stands for a NuGet package: Gallery.deps.json lists it as one.
namespace Vendor;

public class Gauge
{
    public static int Made = 7;

    readonly int scratch = 1;
    readonly double level = 0.25;

    public double Level => level;
    public string Unit { get; set; } = "bar";

    public int Calibrate() => scratch;
}
