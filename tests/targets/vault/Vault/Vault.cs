// The program that programs.py describes.
using System;
using System.Collections.Generic;
using System.Linq;

public record Header(string name, string value);

public class Vault
{
    public string name = "Central";
    public int revision;
    public string password { get; set; } = "PLANTED-password-1";
    public string apiKey = "PLANTED-key-2";
    public int pin = 73915846;
    public string link = "postgres://ann:PLANTED3@db/shop";
    public string note = "signed in with eyJhbGciOiJIUzI1NiJ9.eyJPLANTED4.c2ln";
    public Header header = new("Authorization", string.Concat(Enumerable.Repeat("PLANTED5", 15)));
    public Dictionary<string, string> sessions = new() { ["PLANTED6f8e7d6c5b4a39281"] = "ann" };
    public string history = "pasted PLANTED-key-2 by mistake";

    public void login(string password)
    {
        this.password = password;
        revision++;
    }

    public string getPassword() => password;

    public string describe() => "Central uses " + apiKey;

    public void fail() => throw new InvalidOperationException(password + " does not open " + link);

    public Vault whole() => this;
}

static class Program
{
    static readonly Vault vault = new();

    static void Main()
    {
        vault.revision = 0;
        Console.WriteLine("ready");
        while (Console.ReadLine() != null)
        {
            vault.password += "7";
            vault.link = "postgres://ann:PLANTED8@db/annex";
            vault.revision++;
            Console.WriteLine("ok");
        }
    }
}
