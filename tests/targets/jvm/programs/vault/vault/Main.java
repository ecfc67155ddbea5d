package vault;

import java.util.HashMap;
import java.util.Map;
import java.util.Scanner;

/** The program that tests/targets/vault/programs.py describes. */
public class Main {
    static final Vault vault = new Vault();

    public static class Header {
        String name = "Authorization";
        String value = "PLANTED5".repeat(15);
    }

    public static class Vault {
        String name = "Central";
        int revision;
        String password = "PLANTED-password-1";
        String apiKey = "PLANTED-key-2";
        int pin = 73915846;
        String link = "postgres://ann:PLANTED3@db/shop";
        String note = "signed in with eyJhbGciOiJIUzI1NiJ9.eyJPLANTED4.c2ln";
        Header header = new Header();
        Map<String, String> sessions = new HashMap<>(Map.of("PLANTED6f8e7d6c5b4a39281", "ann"));
        String history = "pasted PLANTED-key-2 by mistake";

        public void login(String password) {
            this.password = password;
            revision++;
        }

        public String getPassword() {
            return password;
        }

        public String describe() {
            return "Central uses " + apiKey;
        }

        public void fail() {
            throw new IllegalStateException(password + " does not open " + link);
        }

        public Vault whole() {
            return this;
        }
    }

    public static void main(String[] arguments) {
        System.out.println("ready");
        for (Scanner input = new Scanner(System.in); input.hasNextLine(); input.nextLine()) {
            vault.password += "7";
            vault.link = "postgres://ann:PLANTED8@db/annex";
            vault.revision++;
            System.out.println("ok");
        }
    }
}
