// The Warehouse in C++. tests/targets/warehouse.py says what it does.
#include <atomic>
#include <chrono>
#include <cstdint>
#include <iostream>
#include <map>
#include <set>
#include <sstream>
#include <string>
#include <strings.h>
#include <thread>
#include <vector>

struct Item {
  std::string sku;
  int quantity;
};

struct Row {
  int id;
  std::string sender;
  std::string subject;
  int size;
  bool unread;
};

enum Level { LOW = 0, HIGH = 2 };

struct Caseless {
  bool operator()(const std::string &a, const std::string &b) const { return strcasecmp(a.c_str(), b.c_str()) < 0; }
};

struct Kinds {
  __int128 balance = __int128{20} * 1000000000000000000, price = balance * 5;
  Level level = HIGH, floor = LOW;
  std::set<std::string, Caseless> banned = {"Mallory"};
};

struct Annex {
  struct Door {
    Annex *room;
  };
  std::string name = "Annex";
  std::set<std::string> tags = {"new"}, seen;
  std::map<int, double> prices = {{7, 2.5}};
  std::map<std::string, int> labels;
  std::vector<Row> shelf = {{0, "user0@example.com", "Subject 0", 0, true}, {1, "user1@example.com", "Subject 1", 1, true}};
  Row *picked = &shelf[1];
  Door door{this};
  Kinds kinds;
  bool hasErrors() const { return !tags.empty(); }
};

struct Warehouse {
  std::string name = "Central";
  bool open = true;
  double ratio = 0.5;
  std::int64_t big = 9007199254740993;
  std::atomic<int> revision{0};
  int calls = 0;
  int token_count = 12;
  std::string password = "hunter2-planted-secret";
  Item *featured = nullptr;
  std::vector<Item> items = {{"A-1", 3}, {"B-2", 0}};
  std::vector<std::string> notes;
  std::vector<Row> rows;
  Annex *annex = nullptr;
};

Warehouse warehouse;

static void make_rows(int count) {
  std::vector<Row> rows;
  for (int i = 0; i < count; i++) {
    std::string number = std::to_string(i);
    rows.push_back({i, "user" + number + "@example.com", "Subject " + number, i, true});
  }
  warehouse.rows.swap(rows);
}

int main() {
  std::atomic<int> rate{0};
  std::thread ticker;
  auto tick = [&](int per_second) {
    rate = 0;
    if (ticker.joinable()) ticker.join();
    if (!(rate = per_second)) return;
    ticker = std::thread([&rate, per_second] {
      for (auto next = std::chrono::steady_clock::now(); rate; warehouse.revision++) {
        std::this_thread::sleep_until(next += std::chrono::nanoseconds(1000000000 / per_second));
      }
    });
  };

  std::cout << "ready" << std::endl;
  for (std::string line; std::getline(std::cin, line);) {
    std::string command, answer = "ok";
    int number = 0;
    std::istringstream(line) >> command >> number;
    if (command == "bump") warehouse.revision++;
    if (command == "annex") warehouse.annex = new Annex;
    if (command == "label") {
      std::string name;
      for (std::size_t i = sizeof "label x" - 1; i < line.size(); i += 2) name += std::stoi(line.substr(i, 2), 0, 16);
      warehouse.annex->labels[name] = 1;
    }
    if (command == "calls") answer = std::to_string(warehouse.calls);
    if (command == "feature") warehouse.featured = &warehouse.items[0];
    if (command == "rows") make_rows(number);
    if (command == "tick") tick(number);
    if (command == "churn") {
      for (std::size_t i = 0; i < warehouse.rows.size(); i += 20) warehouse.rows[i].size++;
    }
    std::cout << answer << std::endl;
  }
  tick(0);
}
