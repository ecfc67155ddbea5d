// The Warehouse in Go. tests/targets/warehouse.py says what it does.
package main

import (
	"bufio"
	"encoding/hex"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
)

type Item struct {
	sku      string
	quantity int
}

type Row struct {
	id              int
	sender, subject string
	size            int
	unread          bool
}

type Annex struct {
	name       string
	tags, seen map[string]struct{}
	prices     map[int]float64
	labels     map[string]int
	shelf      []Row
	picked     *Row
	door       struct{ room *Annex }
}

type Warehouse struct {
	name               string
	open               bool
	ratio              float64
	big                int64
	revision           atomic.Int32
	calls, token_count int
	password           string
	featured           *Item
	items              []Item
	notes              []string
	rows               []Row
	annex              *Annex
}

var warehouse = Warehouse{
	name: "Central", open: true, ratio: 0.5, big: 9007199254740993, token_count: 12,
	password: "hunter2-planted-secret", items: []Item{{"A-1", 3}, {"B-2", 0}},
}

func makeRows(count int) (rows []Row) {
	for i := 0; i < count; i++ {
		rows = append(rows, Row{i, fmt.Sprintf("user%d@example.com", i), fmt.Sprint("Subject ", i), i, true})
	}
	return rows
}

func newAnnex() *Annex {
	annex := &Annex{
		name: "Annex", tags: map[string]struct{}{"new": {}}, prices: map[int]float64{7: 2.5},
		labels: map[string]int{}, shelf: makeRows(2),
	}
	annex.picked, annex.door.room = &annex.shelf[1], annex
	return annex
}

func main() {
	rates := make(chan int)
	go func() {
		var ticks <-chan time.Time
		for {
			select {
			case <-ticks:
				warehouse.revision.Add(1)
			case rate := <-rates:
				if ticks = nil; rate > 0 {
					ticks = time.Tick(time.Second / time.Duration(rate))
				}
			}
		}
	}()

	fmt.Println("ready")
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		command, argument, _ := strings.Cut(lines.Text(), " ")
		number, _ := strconv.Atoi(argument)
		answer := "ok"
		switch command {
		case "bump":
			warehouse.revision.Add(1)
		case "annex":
			warehouse.annex = newAnnex()
		case "label":
			name, _ := hex.DecodeString(argument[1:])
			warehouse.annex.labels[string(name)] = 1
		case "calls":
			answer = strconv.Itoa(warehouse.calls)
		case "feature":
			warehouse.featured = &warehouse.items[0]
		case "rows":
			warehouse.rows = makeRows(number)
		case "tick":
			rates <- number
		case "churn":
			for i := 0; i < len(warehouse.rows); i += 20 {
				warehouse.rows[i].size++
			}
		}
		fmt.Println(answer)
	}
}
