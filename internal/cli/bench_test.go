package cli

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/docmill/docmill/client"
	"github.com/docmill/docmill/local"
	"github.com/docmill/docmill/local/localtest"
	"github.com/docmill/docmill/task"
)

// peakMemory follows a command to its end. The peak in its rusage would include that of the process which started it.
func (c command) peakMemory() (mebibytes float64) {
	for ; ; time.Sleep(20 * time.Millisecond) {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", c.Process.Pid))
		_, peak, alive := strings.Cut(string(status), "VmHWM:")
		if !alive {
			c.exits(0)
			return mebibytes
		}
		mebibytes = must(strconv.ParseFloat(strings.Fields(peak)[0], 64)) / 1024
	}
}

// BenchmarkSubmitPrefix times submission alone: no function runs beside it.
func BenchmarkSubmitPrefix(b *testing.B) {
	for _, objects := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(objects), func(b *testing.B) {
			sh := withoutFunctions(b)
			prefix := sh.fill("many", objects)
			for b.Loop() {
				batch := newID()
				b.ReportMetric(sh.start("submit", "--batch", batch, prefix).peakMemory(), "peak-MiB")
				if total := must(sh.api.Batch(sh.ctx, batch)).Total; total != objects {
					b.Fatalf("%d tasks", total)
				}
			}
			b.ReportMetric(float64(b.N*objects)/b.Elapsed().Seconds(), "tasks/s")
		})
	}
}

// BenchmarkProcess shows the cost of a file apart from its engine's: the files are one line of text each.
func BenchmarkProcess(b *testing.B) {
	for _, files := range []int{1, 1000} {
		b.Run(fmt.Sprint(files), func(b *testing.B) {
			sh := shared(b)
			for i := range files {
				sh.write(fmt.Sprintf("in/%d.txt", i), "text")
			}
			sh.run(0, "process", "in/0.txt")
			for b.Loop() {
				sh.run(0, "process", "in")
			}
			b.ReportMetric(float64(b.N*files)/b.Elapsed().Seconds(), "files/s")
		})
	}
}

// BenchmarkReplay replays 5,000 dead letters through the Broker, until each has failed again.
func BenchmarkReplay(b *testing.B) {
	const letters = 5 * client.MaxBulk
	sh := shellOf(b, localtest.Start(b, local.Options{}))
	for range letters / client.MaxBulk {
		sh.missing("dead", client.MaxBulk)
	}
	sh.run(exitFailed, "batch", "dead", "--wait")
	for b.Loop() {
		sh.run(exitFailed, "replay", "--batch", "dead", "--wait")
	}
	for _, t := range lines[task.Task](sh.run(0, "dlq", "--json"), letters) {
		if t.Run != 1+b.N {
			b.Fatalf("%s is at run %d after %d replays", t.TaskID, t.Run, b.N)
		}
	}
	b.ReportMetric(float64(b.N*letters)/b.Elapsed().Seconds(), "tasks/s")
}
