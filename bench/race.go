package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"time"

	"github.com/docmill/docmill/task"
)

// race runs docmill and a peer by turns on the same files, each with every core.
type race struct {
	what, peer string
	kind       task.Type
	extension  string
	files      [][]byte
	// units counts the work, in unit.
	units  int
	unit   string
	target float64
	// runPeer does one file, and leaves its outputs in an empty folder.
	runPeer func(worker int, input, folder string)
	// judge scores one file's outputs from 0 to 1. Each side's lowest score must reach floor.
	judge func(file int, outputs [][]byte) float64
	floor float64
	// noLessAccurate adds to the target that docmill's mean score is not below the peer's.
	noLessAccurate bool
}

// side is one contestant's rounds.
type side struct {
	times  []time.Duration
	scores []float64
}

func (s side) accuracy() (mean float64) {
	for _, score := range s.scores {
		mean += 100 * score / float64(len(s.scores))
	}
	return mean
}

func (r race) run(l *lab) []row {
	l.start(nil)
	names := make([]string, len(r.files))
	parallel(8, len(r.files), func(_, i int) {
		names[i] = strconv.Itoa(i) + r.extension
		l.put(names[i], r.files[i])
		must(os.WriteFile(filepath.Join(l.dir, names[i]), r.files[i], 0o600))
	})
	// Both sides first do a few files untimed: docmill starts its workers, and the peer makes its profiles and caches.
	warmUp := min(len(names), max(2*runtime.NumCPU(), len(names)/20))
	r.ours(l, names[:warmUp], &side{})
	r.theirs(l, names[:warmUp], &side{})

	var ours, theirs side
	for round := range *rounds {
		r.ours(l, names, &ours)
		r.theirs(l, names, &theirs)
		log.Printf("  docmill %.2f s, %s %.2f s", ours.times[round].Seconds(), r.peer, theirs.times[round].Seconds())
	}
	check(slices.Min(ours.scores) >= r.floor && slices.Min(theirs.scores) >= r.floor,
		"an output is wrong: docmill's lowest score is %.3f, and %s's %.3f", slices.Min(ours.scores), r.peer, slices.Min(theirs.scores))
	rate, peerRate := float64(r.units)/percentile(ours.times, 50).Seconds(), float64(r.units)/percentile(theirs.times, 50).Seconds()
	result := row{
		what: r.what, result: fmt.Sprintf("%.2f times %s (%.3g against %.3g %s/s)", rate/peerRate, r.peer, rate, peerRate, r.unit),
		target: fmt.Sprintf("%g times", r.target), met: rate/peerRate >= r.target,
	}
	if !r.noLessAccurate {
		return []row{result}
	}
	return []row{result, {
		what: "  its accuracy, as word F1", result: fmt.Sprintf("%.2f against %.2f", ours.accuracy(), theirs.accuracy()),
		target: "no lower", met: ours.accuracy() >= theirs.accuracy(),
	}}
}

func (r race) ours(l *lab, names []string, s *side) {
	tasks, took := l.through(l.requests(r.kind, names...))
	s.times = append(s.times, took)
	for i, ended := range tasks {
		var outputs [][]byte
		for _, output := range ended.Outputs {
			outputs = append(outputs, l.read(output.Key))
		}
		s.scores = append(s.scores, r.judge(i, outputs))
	}
}

func (r race) theirs(l *lab, names []string, s *side) {
	folders := make([]string, len(names))
	for i := range folders {
		folders[i] = get(os.MkdirTemp(l.dir, "peer"))
	}
	s.times = append(s.times, timed(func() {
		parallel(runtime.NumCPU(), len(names), func(worker, i int) { r.runPeer(worker, filepath.Join(l.dir, names[i]), folders[i]) })
	}))
	for i, folder := range folders {
		var outputs [][]byte
		for _, entry := range get(os.ReadDir(folder)) {
			outputs = append(outputs, get(os.ReadFile(filepath.Join(folder, entry.Name()))))
		}
		check(len(outputs) > 0, "%s made nothing of %s", r.peer, names[i])
		s.scores = append(s.scores, r.judge(i, outputs))
	}
}
