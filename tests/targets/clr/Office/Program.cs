using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using System.Windows.Forms;

// A Windows Forms app. For each line of input it prints what has happened since the last.
static class Program
{
    public static readonly List<string> Log = [];
    public static Dictionary<string, decimal> Prices = new() { ["tea"] = 2.5m };
    public static (int Count, DayOfWeek Day)[] Deliveries = [(3, DayOfWeek.Monday), (4, DayOfWeek.Friday)];
    public static DateTime Opened = new(2030, 1, 31);

    public static void Note(string text)
    {
        lock (Log)
            Log.Add(text);
    }

    [STAThread]
    static void Main()
    {
        Application.ThreadException += (_, failure) => Note($"caught {failure.Exception.Message}");
        var office = new Office();
        office.Shown += (_, _) => new Thread(Answer) { IsBackground = true }.Start();
        Application.Run(office);
    }

    static void Answer()
    {
        Console.WriteLine("ready");
        while (Console.ReadLine() != null)
            lock (Log)
            {
                Console.WriteLine(string.Join("; ", Log));
                Log.Clear();
            }
        Environment.Exit(0);
    }
}

static class Untouched
{
    public static int Number = 7;

    static Untouched() => Program.Note("initialised");
}

sealed class Office : Form
{
    string confirm = "";
    int saves, top = 30;

    public Office()
    {
        (Text, Width, Height) = ("Office", 800, 600);
        var name = Field("Name", new TextBox());
        var word = Field("Word", new TextBox { UseSystemPasswordChar = true });
        var colour = Field("Colour", new ComboBox { DropDownStyle = ComboBoxStyle.DropDownList, Items = { "Red", "Green" } });
        var count = Field("Count", new NumericUpDown { Maximum = 10 });
        var urgent = Field("", new CheckBox { Text = "&Urgent" });
        var status = Field("", new Label());
        name.KeyDown += (_, key) => Program.Note($"key {key.KeyCode}");
        Field("", new Button { Text = "Save" }).Click += (_, _) =>
        {
            (confirm, status.Text) = (word.Text, $"Saved {++saves}");
            Program.Note($"save {name.Text} {colour.Text} {count.Value} {urgent.Checked}");
        };
        Field("", new Button { Text = "Ask" }).Click += (_, _) => Ask();
        Field("", new Button { Text = "Break" }).Click += (_, _) => throw new InvalidOperationException("broken");
        Field("", new Button { Text = "Off", Enabled = false });

        var stock = new ListView { View = View.Details, Dock = DockStyle.Fill, Columns = { "Item", "Size" } };
        stock.Items.AddRange([.. Enumerable.Range(0, 200).Select(at => new ListViewItem([$"Item {at}", $"{at * 2}"]))]);
        stock.SelectedIndexChanged += (_, _) => status.Text = $"Row {stock.SelectedIndices.Cast<int>().FirstOrDefault()}";
        var fruit = new ListBox { Items = { "Apple", "Pear" } };
        fruit.SelectedIndexChanged += (_, _) => status.Text = $"Fruit {fruit.SelectedItem}";
        var kinds = new TreeView { Nodes = { new TreeNode("colors", [new TreeNode("violet")]) } };
        var notes = new DataGridView { Dock = DockStyle.Fill, AllowUserToAddRows = false };
        notes.Columns.Add("note", "Note");
        notes.Rows.Add("blank");
        notes.CellValueChanged += (_, at) => Program.Note($"note {notes[at.ColumnIndex, at.RowIndex].Value}");
        var tabs = new TabControl { Left = 300, Top = 30, Width = 400, Height = 300 };
        foreach (var (title, content) in new (string, Control)[] { ("Stock", stock), ("Fruit", fruit), ("Kinds", kinds), ("Notes", notes) })
            tabs.TabPages.Add(new TabPage(title) { Controls = { content } });

        var export = new ToolStripMenuItem("Export", null, new ToolStripMenuItem("As text", null, (_, _) => Program.Note("export")));
        var print = new ToolStripMenuItem("Print", null, (_, _) => Program.Note("print"));
        print.ShortcutKeys = Keys.Control | Keys.P;
        Controls.AddRange([tabs, MainMenuStrip = new MenuStrip { Items = { new ToolStripMenuItem("&File", null, export, print) } }]);
    }

    public void Ask() => Program.Note($"answer {MessageBox.Show(this, "Really?", "Question", MessageBoxButtons.YesNo)}");

    public bool IsOnItsThread() => !InvokeRequired;

    T Field<T>(string label, T control) where T : Control
    {
        if (label != "")
            Controls.Add(new Label { Text = $"{label}:", Left = 10, Top = top + 3, Width = 80, Height = 18 });
        (control.Left, control.Top, top) = (100, top, top + 30);
        Controls.Add(control);
        return control;
    }
}
