// The program that programs.py describes.
"use strict";

class Vault {
  name = "Central";
  revision = 0;
  password = "PLANTED-password-1";
  apiKey = "PLANTED-key-2";
  pin = 73915846;
  link = "postgres://ann:PLANTED3@db/shop";
  note = "signed in with eyJhbGciOiJIUzI1NiJ9.eyJPLANTED4.c2ln";
  header = { name: "Authorization", value: "PLANTED5".repeat(15) };
  sessions = { PLANTED6f8e7d6c5b4a39281: "ann" };
  history = "pasted PLANTED-key-2 by mistake";

  login(password) {
    this.password = password;
    this.revision += 1;
  }

  getPassword() {
    return this.password;
  }

  describe() {
    return `Central uses ${this.apiKey}`;
  }

  fail() {
    throw new Error(`${this.password} does not open ${this.link}`);
  }

  whole() {
    return this;
  }
}

const vault = (globalThis.vault = new Vault());

require("node:readline")
  .createInterface({ input: process.stdin })
  .on("line", () => {
    vault.password += "7";
    vault.link = "postgres://ann:PLANTED8@db/annex";
    vault.revision += 1;
    console.log("ok");
  })
  .on("close", () => process.exit(0));
console.log("ready");
