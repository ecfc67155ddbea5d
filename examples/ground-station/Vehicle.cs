using System;
using System.Collections.Generic;
using System.Threading.Tasks;

namespace GroundStation;

public enum FlightMode { STABILIZE, GUIDED, AUTO, RTL, LAND }

public record Waypoint(double North, double East, double Altitude);

public class Telemetry
{
    public double North { get; internal set; }
    public double East { get; internal set; }
    public double Altitude { get; internal set; }
    public double GroundSpeed { get; internal set; }
    public decimal BatteryVoltage { get; internal set; } = 16.8m;
    public DateTime LastHeartbeat { get; internal set; }
}

/// <summary>A simulated multicopter. Distances are metres from home. It is used from one thread only.</summary>
public class Vehicle
{
    const double ClimbRate = 40, Speed = 60, Ceiling = 120;

    Waypoint target = new(0, 0, 0);

    public string CallSign { get; set; } = "KESTREL";
    public string LinkPassword { get; } = "correct-horse-7";
    public bool IsArmed { get; private set; }
    public FlightMode Mode { get; private set; }
    public Telemetry Telemetry { get; } = new();
    public Queue<Waypoint> Mission { get; } = new();

    public double DistanceFromHome => Math.Sqrt(Telemetry.North * Telemetry.North + Telemetry.East * Telemetry.East);

    public async Task Arm()
    {
        Require(Mode is FlightMode.STABILIZE or FlightMode.GUIDED, $"cannot arm in {Mode} mode");
        await Task.Delay(100); // The motors spin up.
        IsArmed = true;
    }

    public void SetMode(FlightMode mode) => Mode = mode;

    public void TakeOff(double altitude)
    {
        Require(IsArmed && Mode == FlightMode.GUIDED, "arm the vehicle in GUIDED mode first");
        Require(altitude is > 0 and <= Ceiling, $"the altitude must be above 0 and at most {Ceiling}");
        target = new(Telemetry.North, Telemetry.East, altitude);
    }

    public int AddWaypoint(Waypoint waypoint)
    {
        Require(waypoint.Altitude is > 0 and <= Ceiling, $"the altitude must be above 0 and at most {Ceiling}");
        Mission.Enqueue(waypoint);
        return Mission.Count;
    }

    internal void Fly(double seconds)
    {
        var now = Telemetry;
        now.LastHeartbeat = DateTime.UtcNow;
        if (!IsArmed)
            return;
        target = Mode switch
        {
            FlightMode.AUTO when Mission.Count > 0 => Mission.Peek(),
            FlightMode.RTL => new(0, 0, DistanceFromHome > 0 ? now.Altitude : 0),
            FlightMode.LAND => new(now.North, now.East, 0),
            _ => target,
        };
        double north = target.North - now.North, east = target.East - now.East, distance = double.Hypot(north, east);
        double left = distance > Speed * seconds ? 1 - Speed * seconds / distance : 0;
        (now.North, now.East) = (target.North - north * left, target.East - east * left);
        now.GroundSpeed = distance * (1 - left) / seconds;
        now.Altitude =
            Math.Clamp(target.Altitude, now.Altitude - ClimbRate * seconds, now.Altitude + ClimbRate * seconds);
        now.BatteryVoltage = Math.Max(13.2m, now.BatteryVoltage - 0.0005m);
        if (Mode == FlightMode.AUTO && target == new Waypoint(now.North, now.East, now.Altitude))
            Mission.TryDequeue(out _);
        if (Mode is FlightMode.RTL or FlightMode.LAND && now.Altitude == 0)
            IsArmed = false;
    }

    static void Require(bool condition, string fault)
    {
        if (!condition)
            throw new InvalidOperationException(fault);
    }
}
