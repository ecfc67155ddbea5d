using System.Collections.Concurrent;

namespace Nsp;

/// <summary>Windows Presentation Foundation, in an app that has an `Application`.</summary>
sealed class Wpf(object application) : Toolkit
{
    static readonly ConcurrentDictionary<string, Type> Classes = new();

    readonly object dispatcher = application.Get("Dispatcher")!;

    public static Wpf? Open() =>
        Started("PresentationFramework", "System.Windows.Application")?.Get("Current") is { } current
            ? new Wpf(current)
            : null;

    public static Type Class(string assembly, string name) =>
        Classes.GetOrAdd(name, _ => Assemblies.Framework(assembly)!.GetType($"System.Windows.{name}", throwOnError: true)!);

    /// <summary>A popup's content is drawn in a window of its own.</summary>
    public static List<object> Children(object visual)
    {
        var helper = Class("PresentationCore", "Media.VisualTreeHelper");
        return visual.Is("Popup")
            ? visual.Flag("IsOpen") && visual.Get("Child") is { } content ? [content] : []
            : [.. Enumerable.Range(0, (int)helper.Do("GetChildrenCount", visual)!).Select(at => helper.Do("GetChild", visual, at)!)];
    }

    public static IEnumerable<object> Within(object visual) => Children(visual).SelectMany(Within).Prepend(visual);

    // Only its own thread may list them.
    public override List<object> Windows => [];
    public override bool IsOnItsThread => dispatcher.Do("CheckAccess") is true;

    // After layout and bindings, as input is.
    public override void Post(SendOrPostCallback work, object? state) =>
        dispatcher.Do("BeginInvoke", Enum.Parse(Class("WindowsBase", "Threading.DispatcherPriority"), "Input"), work, state);

    public override void Report(Exception error) =>
        Post(_ => System.Runtime.ExceptionServices.ExceptionDispatchInfo.Throw(error), error);

    public override Scene Describe()
    {
        var scene = new Scene();
        var top = scene.Root;
        foreach (object window in application.Items("Windows").Where(each => each.Flag("IsVisible")).OrderBy(IsModal))
            top = new WpfControls(scene).AddWindow(window, IsModal(window));
        // A context menu has a window of its own, and no place in its owner's tree.
        foreach (object source in Class("PresentationCore", "PresentationSource").Items("CurrentSources"))
            if (source.Do("CheckAccess") is true && source.Get("RootVisual") is { } root && root.Is("PopupRoot")
                && Within(root).FirstOrDefault(each => each.Is("ContextMenu")) is { } menu && menu.Flag("IsOpen"))
                new WpfControls(scene).AddContextMenu(top, menu);
        SystemDialogs.AddTo(scene);
        return scene;
    }

    public override IEnumerable<string> Passwords() =>
        application.Items("Windows").SelectMany(Within).Where(each => each.Is("PasswordBox")).Select(box => box.Words("Password"));

    static bool IsModal(object window) =>
        Class("PresentationFramework", "Window").GetField("_showingAsDialog", Layout.Declared | BindingFlags.Instance)
            ?.GetValue(window) is true;
}
