// Pointers to one and to many, and types that are not read. Prints `ready`; each line edits the end of `letter`.
#include <any>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>

struct Item { long id, price; };
struct Note { ~Note() {} long id = 1, words = 2; };
struct Packet { int length; int words[0]; };

Item stock[3] = {{1, 10}, {2, 20}, {3, 30}}, special = {4, 40};
int limit = 7;
std::string letter(70000, 'a');
struct {
  Item *one, *heap, *fixed, *named, *stacked, *chosen;
  int num_stacked;
  Note *built;
  int *numbers, *single, *absent;
  char **words;
  unsigned char *bytes;
  Packet *packet;
  std::unique_ptr<int> owned;
  std::unique_ptr<int[]> several;
  std::any anything;
  std::mutex lock;
  std::map<int, int> by_number;
  std::set<int> seen;
} shop;

int main(int, char **argv) {
  Item local[3] = {{5, 50}, {6, 60}, {7, 70}};
  static unsigned char bytes[] = {1, 2};
  shop.one = new Item{8, 80};
  shop.heap = static_cast<Item *>(calloc(5, sizeof(Item)));
  shop.fixed = stock;
  shop.named = &special;
  shop.stacked = local;
  shop.chosen = &stock[1];
  shop.built = new Note[4];
  shop.numbers = new int[3]{10, 20, 30};
  shop.single = &limit;
  shop.words = argv;
  shop.bytes = bytes;
  shop.packet = static_cast<Packet *>(calloc(1, 64));
  shop.owned = std::make_unique<int>(5);
  shop.several = std::make_unique<int[]>(4);
  char line[16];
  for (puts("ready"), fflush(stdout); fgets(line, sizeof line, stdin); puts("ok"), fflush(stdout)) letter.back()++;
}
