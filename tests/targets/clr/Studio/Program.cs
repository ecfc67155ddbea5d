using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using System.Windows;
using System.Windows.Controls;
using System.Windows.Data;
using System.Windows.Documents;
using System.Windows.Input;
using System.Windows.Media;

sealed class Part(string name, int count)
{
    public string Name { get; set; } = name;
    public int Count { get; set; } = count;
    public bool Spare { get; set; }
}

// A WPF app with one of each control. It answers each line of input with what its handlers have heard since the last.
static class Program
{
    public static string Saved = "", Confirm = "", Answer = "";

    static readonly List<string> Heard = [];
    static readonly Border Overlay = new() { Background = Brushes.Gray, Visibility = Visibility.Collapsed };

    public static bool IsOnItsThread() => Application.Current.Dispatcher.CheckAccess();

    static StackPanel Stack(params object[] children)
    {
        var panel = new StackPanel();
        foreach (object child in children)
            panel.Children.Add(child as UIElement ?? new Label { Content = $"{child}:" });
        return panel;
    }

    static Button Push(string caption, Action act)
    {
        var button = new Button { Content = caption };
        button.Click += (_, _) => act();
        return button;
    }

    static MenuItem Item(string header)
    {
        var item = new MenuItem { Header = header };
        item.Click += (_, _) => Heard.Add(header);
        return item;
    }

    static UIElement Form()
    {
        TextBox name = new();
        // Wine lacks its default font, and WPF ends an app whose caret has none.
        PasswordBox word = new() { FontFamily = new("Tahoma") };
        ComboBox colour = new() { Items = { "Red", "Green" } };
        CheckBox urgent = new() { Content = "Urgent" };
        TextBlock status = new();
        var save = Push("Save", () => (Saved, Confirm, status.Text) = ($"{name.Text} {colour.Text} {urgent.IsChecked}", word.Password, "Saved"));
        var ask = Push("Ask", () => Answer = $"{MessageBox.Show("Really?", "Question", MessageBoxButton.YesNo)}");
        return Stack("Name", name, "Word", word, "Colour", colour, urgent, save, ask, status);
    }

    static UIElement Extras()
    {
        Slider volume = new() { Maximum = 10 };
        DatePicker due = new();
        RichTextBox notes = new() { FontFamily = new("Tahoma") };
        TextBox code = new();
        Hyperlink help = new(new Run("the help"));
        help.Click += (_, _) => Heard.Add("help");
        Border tile = new() { Background = Brushes.White, Child = new TextBlock { Text = "Tile" } };
        tile.MouseLeftButtonUp += (_, _) => Heard.Add("tile");
        tile.ContextMenu = new() { Items = { Item("Pin") } };
        var report = Push("Report", () => Heard.Add(
            $"{volume.Value} {due.SelectedDate:yyyy-MM-dd} {code.Text} {new TextRange(notes.Document.ContentStart, notes.Document.ContentEnd).Text.Trim()}"));
        report.IsDefault = true;
        return Stack("Volume", volume, "Due", due, "Notes", notes, "Code", code, new TextBlock { Inlines = { "Read ", help, " first." } },
            tile, report, Push("Cover", () => Overlay.Visibility = Visibility.Visible));
    }

    static UIElement Lists()
    {
        ListBox towns = new() { Height = 80, ItemsSource = Enumerable.Range(0, 300).Select(number => $"Town {number}").ToList() };
        towns.SelectionChanged += (_, _) => Heard.Add($"{towns.SelectedItem}");
        TreeViewItem leaf = new() { Header = "Taxes" };
        leaf.Selected += (_, _) => Heard.Add("taxes");
        var view = new GridView();
        foreach (string column in new[] { "Name", "Count" })
            view.Columns.Add(new() { Header = column, DisplayMemberBinding = new Binding(column), Width = 90 });
        ListView tools = new() { View = view, ItemsSource = new Part[] { new("Saw", 1), new("Drill", 2) } };
        tools.MouseDoubleClick += (_, _) => Heard.Add($"open {((Part)tools.SelectedItem).Name}");
        return Stack("Towns", towns, new TreeView { Items = { new TreeViewItem { Header = "Papers", Items = { leaf } } } }, tools);
    }

    static UIElement Stock()
    {
        var parts = Enumerable.Range(0, 200).Select(number => new Part($"Bolt {number}", number)).ToList();
        var grid = new DataGrid { ItemsSource = parts, Height = 200, CanUserAddRows = false };
        return Stack(grid, Push("Count up", () => Heard.Add($"{parts[2].Count} {parts[3].Spare}")));
    }

    [STAThread]
    static void Main()
    {
        var tabs = new TabControl();
        foreach (var (header, page) in new[] { ("Form", Form()), ("Extras", Extras()), ("Lists", Lists()), ("Stock", Stock()) })
            tabs.Items.Add(new TabItem { Header = header, Content = page });
        var menu = new Menu { Items = { new MenuItem { Header = "_File", Items = { new MenuItem { Header = "Export", Items = { Item("As text") } } } } } };
        var window = new Window { Title = "Studio", Content = new Grid { Children = { Stack(menu, tabs), Overlay } }, Width = 500, Height = 600 };
        window.CommandBindings.Add(new CommandBinding(ApplicationCommands.Print, (_, _) => Heard.Add("print")));
        window.Loaded += (_, _) => Console.WriteLine("ready");
        new Thread(() =>
        {
            while (Console.ReadLine() != null)
                window.Dispatcher.Invoke(() =>
                {
                    Console.WriteLine(string.Join("; ", Heard));
                    Heard.Clear();
                }, System.Windows.Threading.DispatcherPriority.Background);
        }) { IsBackground = true }.Start();
        new Application().Run(window);
    }
}
