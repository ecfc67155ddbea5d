using System.ComponentModel;

namespace Nsp;

/// <summary>Windows Forms, Microsoft's or Mono's. `anchor` is an open form, whose thread is the toolkit's.</summary>
sealed class Forms(Type application, List<object> open, ISynchronizeInvoke anchor) : Toolkit
{
    const string Name = "System.Windows.Forms";

    // A password field stays one while the app shows its text.
    static readonly ConditionalWeakTable<object, object> Secrets = new();

    public static Forms? Open()
    {
        if (Started(Name, $"{Name}.Application") is not { } application)
            return null;
        for (int attempt = 0; attempt < 5; attempt++)
        {
            try
            {
                var open = application.Items("OpenForms").FindAll(form => form.Flag("IsHandleCreated"));
                return open is [var first, ..] ? new Forms(application, open, (ISynchronizeInvoke)first) : null;
            }
            catch (InvalidOperationException)
            {
                // A form opened or closed meanwhile.
            }
        }
        return null;
    }

    public static Type Class(string name) => Assemblies.Framework(Name)!.GetType($"{Name}.{name}", throwOnError: true)!;

    public static object New(string name, params object?[] arguments) =>
        Activator.CreateInstance(Class(name), arguments)!;

    public static bool IsPassword(object control)
    {
        if ((control.Is("TextBox") || control.Is("MaskedTextBox"))
            && (control.Flag("UseSystemPasswordChar") || control.Get<char>("PasswordChar") != 0))
            Secrets.GetOrCreateValue(control);
        return Secrets.TryGetValue(control, out _);
    }

    public override List<object> Windows => open;

    // On Mono, a form that is still loading asks for no invoke on any thread.
    public override bool IsOnItsThread => !Background.IsCurrent && !anchor.InvokeRequired;

    public override void Post(SendOrPostCallback work, object? state) => anchor.BeginInvoke(work, [state]);

    public override void Report(Exception error) => application.Do("OnThreadException", error);

    public override Scene Describe()
    {
        var scene = new Scene();
        foreach (object form in application.Items("OpenForms").OrderBy(form => form.Flag("Modal")))
            if (form.Flag("InvokeRequired"))
                scene.IsCut = true;
            else if (form.Flag("Visible") && form.Get("Parent") == null)
                new FormsControls(scene).AddForm(form);
        SystemDialogs.AddTo(scene);
        return scene;
    }

    public override IEnumerable<string> Passwords() =>
        application.Items("OpenForms").Where(form => !form.Flag("InvokeRequired")).SelectMany(Within)
            .Where(IsPassword).Select(box => box.Words("Text"));

    static IEnumerable<object> Within(object control) => control.Items("Controls").SelectMany(Within).Append(control);
}
