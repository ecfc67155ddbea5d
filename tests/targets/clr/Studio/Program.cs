using System;
using System.Windows;
using System.Windows.Controls;

// A WPF app that shows what it is told.
static class Program
{
    public static string Saved = "", Confirm = "", Answer = "";

    public static bool IsOnItsThread() => Application.Current.Dispatcher.CheckAccess();

    [STAThread]
    static void Main()
    {
        TextBox name = new();
        // Wine lacks its default font, and WPF ends an app whose caret has none.
        PasswordBox word = new() { FontFamily = new("Tahoma") };
        ComboBox colour = new() { Items = { "Red", "Green" } };
        CheckBox urgent = new() { Content = "Urgent" };
        Button save = new() { Content = "Save" }, ask = new() { Content = "Ask" };
        TextBlock status = new();
        save.Click += (_, _) =>
            (Saved, Confirm, status.Text) = ($"{name.Text} {colour.Text} {urgent.IsChecked}", word.Password, "Saved");
        ask.Click += (_, _) => Answer = $"{MessageBox.Show("Really?", "Question", MessageBoxButton.YesNo)}";
        var panel = new StackPanel();
        foreach (var child in new UIElement[]
        {
            new Label { Content = "Name:" }, name, new Label { Content = "Word:" }, word,
            new Label { Content = "Colour:" }, colour, urgent, save, ask, status,
        })
            panel.Children.Add(child);
        var window = new Window { Title = "Studio", Content = panel, Width = 400, Height = 400 };
        window.Loaded += (_, _) => Console.WriteLine("ready");
        new Application().Run(window);
    }
}
