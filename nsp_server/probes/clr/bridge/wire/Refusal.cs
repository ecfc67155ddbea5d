namespace Nsp;

/// <summary>A request that is turned down before any of the app's code has run.</summary>
sealed class Refusal(string message, string code = "invalid_request") : Exception(message)
{
    public string Code => code;

    public static Refusal NotAvailable(string message) => new(message, "action_not_available");

    public static Refusal NotNow(string message) => new(message, "execution_timeout");

    /// <summary>Only for an error that came before the call, since a client may repeat what was refused.</summary>
    public static void Write(Utf8JsonWriter json, Exception error)
    {
        string message = error is Refusal ? error.Message : $"The .NET bridge failed: {error}";
        json.WriteString("refused", Scalars.WellFormed(message));
        json.WriteString("code", (error as Refusal)?.Code ?? "internal");
    }
}
