// The program that programs.py describes.
#include <iostream>
#include <map>
#include <string>

struct Header {
  std::string name = "Authorization";
  std::string value;
};

struct Vault {
  std::string name = "Central";
  int revision = 0;
  std::string password = "PLANTED-password-1";
  char apiKey[32] = "PLANTED-key-2";
  int pin = 73915846;
  std::string link = "postgres://ann:PLANTED3@db/shop";
  const char *note = "signed in with eyJhbGciOiJIUzI1NiJ9.eyJPLANTED4.c2ln";
  Header header;
  std::map<std::string, std::string> sessions = {{"PLANTED6f8e7d6c5b4a39281", "ann"}};
  std::string history = "pasted PLANTED-key-2 by mistake";
};

Vault vault;

int main() {
  for (int i = 0; i < 15; i++) vault.header.value += "PLANTED5";
  std::cout << "ready" << std::endl;
  for (std::string line; std::getline(std::cin, line);) {
    vault.password += "7";
    vault.link = "postgres://ann:PLANTED8@db/annex";
    vault.revision++;
    std::cout << "ok" << std::endl;
  }
}
