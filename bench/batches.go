package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/docmill/docmill/client"
	"github.com/docmill/docmill/task"
)

func growth(l *lab) []row {
	l.start(nil)
	keys := l.tinyFiles(100)
	var took [2]time.Duration
	var memory [2]peaks
	l.through(l.requests(task.Text, keys...))
	for i, count := range []int{2000, 20_000} {
		memory[i] = watchMemory(func() { _, took[i] = l.through(l.requests(task.Text, slices.Repeat(keys, count/len(keys))...)) })
	}
	ratio := took[1].Seconds() / took[0].Seconds()
	return []row{
		{"20,000 tasks against 2,000: time", fmt.Sprintf("%.1f times (%.1f against %.1f s)", ratio, took[1].Seconds(), took[0].Seconds()), "12 times at most", ratio <= 12},
		compare("20,000 tasks against 2,000: memory", memory[0], memory[1]),
	}
}

// fillPrefix stores one object in each folder of a thousand, and links the rest to it in the local store's own files.
func (l *lab) fillPrefix(prefix string, count int) {
	for folder := range count / 1000 {
		first := fmt.Sprintf("%s/%d/0.txt", prefix, folder)
		l.put(first, []byte(tinyText(first)))
		file := filepath.Join(l.system.Dir(), "s3", *l.bucket(), first)
		for i := 1; i < 1000; i++ {
			must(os.Link(file, filepath.Join(filepath.Dir(file), fmt.Sprint(i, ".txt"))))
		}
	}
}

func (l *lab) batch(name string) client.Batch {
	batch, err := l.api.Batch(l.ctx, name)
	if task.CodeOf(err) != client.NotFound {
		must(err)
	}
	return batch
}

// submitPrefix leaves the functions running, so they take their share of the cores as they would.
func submitPrefix(l *lab) []row {
	const count = 100_000
	l.start(nil)
	l.fillPrefix("small", count/10)
	l.fillPrefix("large", count)
	submit := func(batch, prefix string) []string {
		return []string{"submit", "--batch", batch, "s3://" + *l.bucket() + "/" + prefix + "/"}
	}
	var took time.Duration
	small := watchMemory(func() { execute(l.docmill(submit("small", "small")...)) })
	large := watchMemory(func() { took = timed(func() { execute(l.docmill(submit("whole", "large")...)) }) })
	check(l.batch("whole").Total == count, "the batch has %d tasks", l.batch("whole").Total)

	interrupted := l.docmill(submit("resumed", "large")...)
	must(interrupted.Start())
	l.until(func() bool { return l.batch("resumed").Total >= count/2 })
	must(interrupted.Process.Kill())
	check(interrupted.Wait() != nil, "submit ended before it was killed")
	atKill := l.batch("resumed").Total
	execute(l.docmill(submit("resumed", "large")...))
	total, rate := l.batch("resumed").Total, count/took.Seconds()
	return []row{
		{"submit, a prefix of 100,000 objects", fmt.Sprintf("%.0f tasks/s", rate), "2,000/s", rate >= 2000},
		compare("  its memory, against 10,000 objects", small, large),
		{"  killed halfway and run again", fmt.Sprintf("%d tasks, %d of them before the kill", total, atKill), "exactly 100,000", total == count},
	}
}

// millionTasks copies one real finished task, with its history. One copy in a hundred is a failure.
func millionTasks(l *lab) []row {
	l.start(nil)
	model := l.one(l.requests(task.Text, l.tinyFiles(1)...)[0])
	database := get(pgx.Connect(l.ctx, l.env["DOCMILL_DATABASE_URL"]))
	defer database.Close(l.ctx)
	get(database.Exec(l.ctx, `
		INSERT INTO tasks (id, seq, request_hash, request, original, origin, folder, doc_id, type, batch_id, trace, status,
			document, outputs, created_at, started_at, finished_at)
		SELECT 'copy-' || n, nextval('acceptance'), request_hash, request, original, origin, folder, 'document-' || n, type, 'million', trace,
			status, document, outputs, at, at, at
		FROM tasks, generate_series(1, 1000000) n, LATERAL (SELECT now() - (1000000 - n) * interval '10 ms') times (at) WHERE id = $1`, model.TaskID))
	get(database.Exec(l.ctx, `
		INSERT INTO history (task_id, at, event, run, lane, attempt, timings)
		SELECT 'copy-' || n, at, event, run, lane, attempt, timings FROM history, generate_series(1, 1000000) n WHERE task_id = $1`, model.TaskID))
	get(database.Exec(l.ctx, "UPDATE tasks SET status = 'failed', error_code = 'corrupt', error_message = 'cut off' WHERE id LIKE 'copy-%00'"))
	get(database.Exec(l.ctx, "ANALYZE"))

	var rows []row
	listing := func(filter client.Filter) func(int) {
		return func(int) { check(len(get(l.api.List(l.ctx, filter, "", 100)).Tasks) == 100, "the page is short") }
	}
	for _, query := range []struct {
		what string
		ask  func(int)
	}{
		{"status", func(i int) { get(l.api.Task(l.ctx, fmt.Sprint("copy-", 1+i*19_997))) }},
		{"a page of list", listing(client.Filter{})},
		{"a page of a batch's failures", listing(client.Filter{BatchID: "million", Statuses: []task.Status{task.Failed}})},
		{"a batch's progress", func(int) { check(l.batch("million").Total == 1_000_000, "the batch is short") }},
	} {
		var times []time.Duration
		for i := range 50 {
			times = append(times, timed(func() { query.ask(i) }))
		}
		rows = append(rows, row{
			"a million tasks: " + query.what, fmt.Sprintf("median %.1f ms, slowest %.1f ms", ms(percentile(times, 50)), ms(slices.Max(times))),
			"100 ms", slices.Max(times) <= 100*time.Millisecond,
		})
	}
	return rows
}

func (l *lab) submitBatch(name string, requests []task.Request) {
	for i := range requests {
		requests[i].BatchID = name
	}
	for chunk := range slices.Chunk(requests, client.MaxBulk) {
		get(l.api.SubmitMany(l.ctx, chunk))
	}
}

// overtaking counts the backlog's tasks that started while the high one waited.
func overtaking(l *lab) []row {
	l.start(nil)
	key := l.tinyFiles(1)
	l.one(l.requests(task.Text, key...)[0])
	l.submitBatch("backlog", l.requests(task.Text, slices.Repeat(key, 7000)...))
	request := l.requests(task.Text, key...)[0]
	request.Priority = task.High
	urgent := l.one(request)
	get(l.api.Pause(l.ctx, task.Text))
	behind, passed := 0, 0
	for other, err := range l.api.All(l.ctx, client.Filter{BatchID: "backlog"}) {
		if must(err); other.StartedAt == nil || other.StartedAt.After(*urgent.StartedAt) {
			behind++
		} else if other.StartedAt.After(urgent.CreatedAt) {
			passed++
		}
	}
	check(behind >= 5000, "only %d tasks were waiting", behind)
	waited := urgent.StartedAt.Sub(urgent.CreatedAt)
	return []row{{
		"a high task behind a backlog", fmt.Sprintf("started after %.0f ms and %d others, ahead of %d", ms(waited), passed, behind),
		"100 ms", waited <= 100*time.Millisecond,
	}}
}

func bulkReplay(l *lab) []row {
	const count = 5000
	l.start(nil)
	l.submitBatch("dead", l.requests(task.Text, slices.Repeat([]string{"late.txt"}, count)...))
	l.until(func() bool { return l.batch("dead").Errors[task.SourceNotFound] == count })
	l.put("late.txt", []byte("Here at last."))
	took := timed(func() { execute(l.docmill("replay", "--error", string(task.SourceNotFound), "--wait")) })
	once := 0
	for replayed, err := range l.api.All(l.ctx, client.Filter{BatchID: "dead"}) {
		if must(err); replayed.Run == 2 && replayed.Status == task.Succeeded {
			once++
		}
	}
	return []row{{"replay, 5,000 dead letters", fmt.Sprintf("%d succeeded in their second run, in %.0f s", once, took.Seconds()), "each once", once == count}}
}
