// One variable of each kind. Each line of input is `put N` or `drop N`, and the answer is the map, as JSON.
package main

import (
	"bufio"
	"container/list"
	"crypto/cipher"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"math/big"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	books "example.com/ledger/books/store"
	"example.com/ledger/store"
)

type Base struct{ ID int }

type Entry struct {
	Base
	sync.Mutex
	Note string
	Next *Entry
}

func (entry *Entry) String() string { return entry.Note }

type Point struct{ X, Y int8 }
type Boxed struct{ To *Base }
type Name string
type Tree []Tree
type Stack[T any] struct{ Items []T }

var (
	title    = "naïve\x00ledger"
	codes    = [2]uint8{7, 8}
	none     []int
	noMap    map[string]int
	tree     = Tree{{}, {{}}}
	stack    = Stack[Name]{[]Name{"a"}}
	last     = Entry{Base: Base{9}, Note: "rent", Next: &Entry{Note: "tea"}}
	values   = []any{nil, 12, "text", 2.5, Point{1, -2}, &Base{3}, []int{5}, map[Name]bool{"on": true}}
	stringer fmt.Stringer
	typedNil any     = (*Base)(nil)
	tenth    float32 = 0.1
	failure  = errors.New("late")
	byPoint  = map[Point]string{{1, 2}: "here"}
	wide     = map[uint8][20]int64{1: {19: 5}}
	members  = map[int]struct{}{4: {}}
	nested   = map[string]map[string][]string{"a": {"b": {"c"}}}
	opened   = time.Date(2024, 2, 29, 12, 0, 0, 5000, time.FixedZone("", 3600))
	started  = time.Now()
	never    time.Time
	isReady  atomic.Bool
	current  atomic.Pointer[Base]
	setting  atomic.Value
	queue    = list.New()
	shared   sync.Map
	hook     func()
	logger   = log.New(os.Stderr, "ledger: ", 0)
	jobs     = make(chan int, 1)
	huge     = big.NewInt(1)
	stream   cipher.StreamReader
	totals   = map[string]int{}
)

func main() {
	stringer = last.Next
	fmt.Fprint(io.Discard, &typedNil, &tenth)
	values = append(values, Boxed{&Base{4}})
	isReady.Store(true)
	current.Store(&Base{6})
	setting.Store("dark")
	queue.PushBack(1)
	queue.PushBack("two")
	for i := 0; i < 40; i++ {
		shared.Store(i, -i)
	}
	fmt.Println("ready")
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		var command string
		var count int
		fmt.Sscan(lines.Text(), &command, &count)
		for i := 0; i < count; i++ {
			if command == "put" {
				totals[fmt.Sprint("k", i)] = count
			} else {
				delete(totals, fmt.Sprint("k", i))
			}
		}
		runtime.GC()
		json.NewEncoder(os.Stdout).Encode(totals)
	}
	fmt.Println(&title, &codes, &none, &noMap, &tree, &stack, &values, &stringer, &failure, &byPoint, &wide, &members)
	fmt.Println(&nested, &opened, &started, &never, &hook, &logger, &jobs, &huge, &stream, &store.Count, &books.Count)
}
