using System;
using KeePassLib;
using KeePassLib.Keys;
using KeePassLib.Security;
using KeePassLib.Serialization;

// Vault PATH MASTER [TITLE USER PASSWORD]...: makes a KeePass database with those entries, or with none lists one.
var key = new CompositeKey();
key.AddUserKey(new KcpPassword(args[1]));
var database = new PwDatabase();
if (args.Length == 2)
{
    database.Open(IOConnectionInfo.FromPath(args[0]), key, null);
    foreach (var group in database.RootGroup.GetGroups(true))
        Console.WriteLine(group.Name);
    foreach (var entry in database.RootGroup.GetEntries(true))
        Console.WriteLine(string.Join(
            "|", entry.ParentGroup.Name, entry.Strings.ReadSafe("Title"), entry.Strings.ReadSafe("UserName"),
            entry.Strings.ReadSafe("Password")
        ));
    return;
}
database.New(IOConnectionInfo.FromPath(args[0]), key);
database.RootGroup.Name = "Home";
for (int at = 2; at < args.Length; at += 3)
{
    var entry = new PwEntry(true, true);
    entry.Strings.Set("Title", new ProtectedString(false, args[at]));
    entry.Strings.Set("UserName", new ProtectedString(false, args[at + 1]));
    entry.Strings.Set("Password", new ProtectedString(true, args[at + 2]));
    database.RootGroup.AddEntry(entry, true);
}
database.Save(null);
