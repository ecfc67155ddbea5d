// Classes and the standard library. Prints `ready`, then runs each line of its input as a command and answers `ok`.
#include <array>
#include <atomic>
#include <bitset>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <deque>
#include <filesystem>
#include <forward_list>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <queue>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <thread>
#include <tuple>
#include <unordered_map>
#include <variant>
#include <vector>

namespace art {
enum class Medium : unsigned char { Oil, Ink = 200 };
struct Work {
  int year = 1900;
  virtual ~Work() = default;
};
struct Insured {
  int year = 2020, premium = 5;
  virtual ~Insured() = default;
};
struct Painting : Work, Insured {
  Medium medium = Medium::Ink;
};
struct Named {
  int code = 8;
};
struct Left : virtual Named {
  int left = 1;
};
struct Right : virtual Named {
  int right = 2;
};
struct Both : Left, Right {};
struct Point {
  int x, y;
  bool operator<(const Point &other) const { return x < other.x; }
};
struct Registry {
  static int entries;
};
int Registry::entries = 4;
int opened = 3;
}  // namespace art

namespace {
volatile int unnamed = 6;
void release(art::Point *point) { delete point; }
}  // namespace

struct Gallery {
  std::string brief = std::string("a\0b", 3), lengthy = std::string(100, 'x');
  std::u16string wide = u"h\u00e9";
  std::string_view view = std::string_view("window").substr(0, 3);
  std::vector<std::vector<int>> nested = {{1}, {}};
  std::array<short, 2> pair = {7, 8};
  std::span<short> part{pair.data() + 1, 1};
  std::filesystem::path folder = "/srv/art";
  std::unique_ptr<art::Insured> star = std::make_unique<art::Painting>();
  std::unique_ptr<art::Point> none;
  std::unique_ptr<art::Point, void (*)(art::Point *)> custom{new art::Point{3, 4}, release};
  std::shared_ptr<art::Point> shared = std::make_shared<art::Point>(art::Point{1, 2});
  std::weak_ptr<art::Point> watcher = shared;
  std::optional<std::string> note = "kept", no_note;
  std::variant<int, std::string> either = "text";
  std::atomic<bool> busy{true};
  std::chrono::milliseconds delay{250};
  std::chrono::system_clock::time_point built{std::chrono::seconds(86400)};
  std::tuple<char, double, std::string> mixed{1, 2.5, "three"};
  std::bitset<6> doors{5};
  std::forward_list<short> route = {4, 5};
  std::mutex lock;
  art::Both both;
  int &reference = art::opened;
} gallery;

struct Shelves {
  std::vector<bool> bits = {true, false, true};
  std::map<std::string, art::Point> by_name = {{"a b", {1, 1}}, {"c", {2, 2}}};
  std::unordered_map<int, std::string> by_number = {{5, "five"}};
  std::map<art::Point, int> by_point = {{{1, 2}, 3}};
  std::set<int> sorted = {3, 1, 2};
  std::list<std::string> chain = {"first", "second"};
  std::deque<long> queue;
  std::queue<int> waiting{std::deque<int>{4, 5}};
  std::multimap<int, int> repeated = {{1, 2}, {1, 3}};
} shelves;

// While it is being replaced, each item holds its own index, and the text is one letter repeated.
struct Storm {
  std::vector<long> items;
  std::string text;
  long calm = 1;
} storm;

static void rage() {
  for (unsigned round = 0;; round++) {
    std::vector<long> items(1 + round % 50);
    for (std::size_t i = 0; i < items.size(); i++) items[i] = static_cast<long>(i);
    storm.items.swap(items);
    storm.text = std::string(20 + round % 90, static_cast<char>('a' + round % 26));
    std::this_thread::sleep_for(std::chrono::microseconds(round % 200));
  }
}

int main() {
  for (long i = 0; i < 200; i++) shelves.queue.push_back(i);
  shelves.queue.erase(shelves.queue.begin(), shelves.queue.begin() + 70);
  char line[64];
  for (std::puts("ready"), std::fflush(stdout); std::fgets(line, sizeof line, stdin); std::fflush(stdout)) {
    if (!std::strcmp(line, "storm\n")) std::thread(rage).detach();
    if (!std::strcmp(line, "change\n")) {
      gallery.shared.reset();
      gallery.note.reset();
      gallery.either = 5;
      gallery.nested[1].push_back(9);
      shelves.by_name.erase("a b");
      shelves.by_name["c"].x = art::Registry::entries++ + unnamed;
      shelves.chain.pop_front();
    }
    std::puts("ok");
  }
}
