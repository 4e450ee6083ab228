package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// peaks holds, for each of docmill's programs, the most private memory in MiB that one of its processes had.
type peaks map[string]float64

// watchMemory samples this process's descendants while do runs. PostgreSQL is left out, and so is the local broker,
// which stands in for Kafka and keeps an index of every record in memory.
func watchMemory(do func()) peaks {
	found, done, stopped := peaks{}, make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for {
			found.sample(fmt.Sprint(os.Getpid()))
			select {
			case <-done:
				return
			case <-time.After(100 * time.Millisecond):
			}
		}
	}()
	defer func() { close(done); <-stopped }()
	do()
	return found
}

func (p peaks) sample(parent string) {
	lists, _ := filepath.Glob("/proc/" + parent + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for pid := range strings.FieldsSeq(string(children)) {
			command, _ := os.ReadFile("/proc/" + pid + "/cmdline")
			args := append(strings.FieldsFunc(string(command), func(r rune) bool { return r == 0 || r == ' ' }), "", "", "")
			if !strings.HasPrefix(filepath.Base(args[0]), "docmill") || args[2] == "kafka" {
				continue
			}
			name := args[1]
			if name == "fn" || name == "local" {
				name = args[2]
			} else if strings.HasSuffix(args[0], "worker") {
				name += " worker"
			}
			status, _ := os.ReadFile("/proc/" + pid + "/status")
			_, after, _ := bytes.Cut(status, []byte("RssAnon:"))
			var kib float64
			_, _ = fmt.Sscan(string(after), &kib) // a process that has just ended counts as nothing
			p[name] = max(p[name], kib/1024)
			p.sample(pid)
		}
	}
}

// flatMiB is the growth that still counts as flat: what a garbage collector's timing alone can cause.
const flatMiB = 32

// compare reports the program that grew the most from a small run to one ten times as large.
func compare(what string, small, large peaks) row {
	var worst string
	for name := range large {
		if worst == "" || large[name]-small[name] > large[worst]-small[worst] {
			worst = name
		}
	}
	check(worst != "", "no process was seen: the kernel has no /proc/PID/task/TID/children")
	return row{
		what: what, result: fmt.Sprintf("grew most: %s, from %.0f to %.0f MiB", worst, small[worst], large[worst]),
		target: fmt.Sprintf("%d MiB more at most", flatMiB), met: large[worst]-small[worst] <= flatMiB,
	}
}
