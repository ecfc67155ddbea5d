#if WINDOWS
using System;
using System.Windows.Forms;

namespace GroundStation;

/// <summary>The controls that a pilot flies with.</summary>
sealed class Window : Form
{
    public Window(Vehicle vehicle)
    {
        Text = "Ground Station";
        var mode = new ComboBox { AccessibleName = "Mode", DropDownStyle = ComboBoxStyle.DropDownList };
        mode.Items.AddRange(Enum.GetNames<FlightMode>());
        mode.SelectionChangeCommitted += (_, _) => vehicle.SetMode((FlightMode)mode.SelectedIndex);
        var altitude = new NumericUpDown { AccessibleName = "Altitude", Maximum = 120 };
        Button arm = new() { Text = "Arm" }, takeOff = new() { Text = "Take off" };
        arm.Click += async (_, _) => await vehicle.Arm();
        takeOff.Click += (_, _) => vehicle.TakeOff((double)altitude.Value);
        var status = new Label { AutoSize = true };
        Controls.Add(new FlowLayoutPanel { Dock = DockStyle.Fill, Controls = { mode, arm, altitude, takeOff, status } });

        var clock = new Timer { Interval = Program.TickMs, Enabled = true };
        clock.Tick += (_, _) =>
        {
            vehicle.Fly(Program.TickMs / 1000.0);
            status.Text = Program.Status();
            if (!mode.DroppedDown)
                mode.SelectedIndex = (int)vehicle.Mode;
        };
        Application.ThreadException += (_, fault) => MessageBox.Show(fault.Exception.Message, Text);
    }
}
#endif
