namespace Nsp;

/// <summary>A request that is turned down before any of the app's code has run.</summary>
sealed class Refusal(string message, string code = "invalid_request") : Exception(message)
{
    public string Code => code;

    public static Refusal NotAvailable(string message) => new(message, "action_not_available");

    public static Refusal NotNow(string message) => new(message, "execution_timeout");
}
