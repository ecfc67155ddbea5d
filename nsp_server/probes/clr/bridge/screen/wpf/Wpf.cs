using System.Collections.Concurrent;

namespace Nsp;

/// <summary>Windows Presentation Foundation, on the thread of this dispatcher.</summary>
sealed class Wpf(object dispatcher) : Toolkit
{
    static readonly ConcurrentDictionary<string, Type> Classes = new();

    /// <summary>With no `Application`, as in a console program that shows a window, that window's thread counts.</summary>
    public static Wpf? Open() =>
        (Started("PresentationFramework", "System.Windows.Application")?.Get("Current") ?? Roots().Find(root => root.Is("Window")))
            ?.Get("Dispatcher") is { } dispatcher ? new Wpf(dispatcher) : null;

    /// <summary>What each window and popup of any thread shows, oldest first.</summary>
    static List<object> Roots() =>
        [.. Started("PresentationCore", "System.Windows.PresentationSource")?.Items("CurrentSources")
            .Select(source => source.Get("RootVisual")).OfType<object>() ?? []];

    static bool IsOwn(object root) => root.Do("CheckAccess") is true;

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
        var roots = Roots();
        scene.IsCut = !roots.All(IsOwn);
        roots = roots.FindAll(IsOwn);
        foreach (object window in roots.Where(each => each.Is("Window") && each.Flag("IsVisible")).OrderBy(IsModal))
            top = new WpfControls(scene).AddWindow(window, IsModal(window));
        // A context menu has a window of its own, and no place in its owner's tree.
        foreach (object popup in roots.Where(each => each.Is("PopupRoot")))
            if (Within(popup).FirstOrDefault(each => each.Is("ContextMenu")) is { } menu && menu.Flag("IsOpen"))
                new WpfControls(scene).AddContextMenu(top, menu);
        SystemDialogs.AddTo(scene);
        return scene;
    }

    public override IEnumerable<string> Passwords() =>
        Roots().Where(IsOwn).SelectMany(Within).Where(each => each.Is("PasswordBox")).Select(box => box.Words("Password"));

    static bool IsModal(object window) =>
        Class("PresentationFramework", "Window").GetField("_showingAsDialog", Layout.Declared | BindingFlags.Instance)
            ?.GetValue(window) is true;
}
