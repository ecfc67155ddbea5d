// Prints `ready`, and waits for the end of its input.
package main

import (
	"fmt"
	"io"
	"os"
)

type Entry struct {
	Cents int
	Note  string
	Next  *Entry
}

var title = "accounts"
var entries = []Entry{{Cents: 5}, {Cents: 7}}
var totals = map[string]int{"tea": 3}
var last = Entry{Cents: 9, Note: "rent", Next: &Entry{Cents: 4}}
var anything any = 12
var codes = [2]uint8{7, 8}

func main() {
	fmt.Println("ready")
	io.ReadAll(os.Stdin)
	fmt.Println(&title, &entries, &totals, &last, &anything, &codes)
}
