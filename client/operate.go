package client

import (
	"context"
	"iter"
	"net/url"
	"time"

	"github.com/docmill/docmill/task"
)

// Batch is the progress of the tasks that share a batch id.
type Batch struct {
	BatchID string              `json:"batchId"`
	Total   int                 `json:"total"`
	Counts  map[task.Status]int `json:"counts"`
	// Errors counts the failed tasks by code.
	Errors    map[task.Code]int `json:"errors"`
	CreatedAt time.Time         `json:"createdAt"`
	// Rate is the tasks finished per second of late. It and SecondsLeft are absent from lists, and while nothing finishes.
	Rate        float64 `json:"rate,omitempty"`
	SecondsLeft float64 `json:"secondsLeft,omitempty"`
}

// Finished counts the tasks that are final.
func (b Batch) Finished() int {
	return b.Counts[task.Succeeded] + b.Counts[task.Failed] + b.Counts[task.Cancelled]
}

// Batch returns a batch's progress.
func (c *Client) Batch(ctx context.Context, id string) (Batch, error) {
	return decode[Batch](c.open(ctx, get(nil, "batches", id)))
}

// Batches lists batches, newest first.
type Batches struct {
	Batches []Batch `json:"batches"`
}

// Batches returns the newest batches.
func (c *Client) Batches(ctx context.Context, limit int) ([]Batch, error) {
	reply, err := decode[Batches](c.open(ctx, get(paged(url.Values{}, "", limit), "batches")))
	return reply.Batches, err
}

// Tally counts the tasks that a long job has changed. If More is set, its time was up: call again.
type Tally struct {
	Count int  `json:"count"`
	More  bool `json:"more"`
}

func untilDone(call func() (Tally, error)) (count int, err error) {
	for {
		tally, err := call()
		if count += tally.Count; err != nil || !tally.More {
			return count, err
		}
	}
}

// CancelBatch cancels a batch's unfinished tasks, and counts them.
func (c *Client) CancelBatch(ctx context.Context, id string) (int, error) {
	return untilDone(func() (Tally, error) { return decode[Tally](c.open(ctx, post(nil, "batches", id, "cancel"))) })
}

// Purging says which tasks to purge.
type Purging struct {
	// OlderThan is the time since a task finished, as in 30d or 12h.
	OlderThan string `json:"olderThan"`
	// DryRun only counts.
	DryRun bool `json:"dryRun,omitempty"`
}

// Purge erases finished tasks with their outputs and uploads, and counts them.
func (c *Client) Purge(ctx context.Context, purging Purging) (int, error) {
	return untilDone(func() (Tally, error) { return exchange[Tally](ctx, c, post(nil, "purge"), purging) })
}

// Lane says whether a type's work is held.
type Lane struct {
	Type   task.Type `json:"type"`
	Paused bool      `json:"paused"`
	// Outage is the store's fault that holds the lane, if there is one.
	Outage string    `json:"outage,omitempty"`
	Since  time.Time `json:"since,omitzero"`
}

// Lanes has an entry for each type.
type Lanes struct {
	Lanes []Lane `json:"lanes"`
}

// Lanes says which types are held.
func (c *Client) Lanes(ctx context.Context) ([]Lane, error) {
	reply, err := decode[Lanes](c.open(ctx, get(nil, "lanes")))
	return reply.Lanes, err
}

// Pause holds a type's work. Tasks are still accepted.
func (c *Client) Pause(ctx context.Context, t task.Type) (Lane, error) {
	return decode[Lane](c.open(ctx, post(nil, "lanes", string(t), "pause")))
}

// Resume lets a type's work go on.
func (c *Client) Resume(ctx context.Context, t task.Type) (Lane, error) {
	return decode[Lane](c.open(ctx, post(nil, "lanes", string(t), "resume")))
}

// DeadGroup counts what is dead for one cause. A group of rejects, which never became tasks, has no type.
type DeadGroup struct {
	Code      task.Code `json:"code"`
	Type      task.Type `json:"type,omitempty"`
	MediaType string    `json:"mediaType,omitempty"`
	Count     int       `json:"count"`
	// Message is that of one of the group.
	Message string    `json:"message"`
	Latest  time.Time `json:"latest"`
}

// DeadGroups lists causes, largest first.
type DeadGroups struct {
	Groups []DeadGroup `json:"groups"`
}

// DeadLetters groups the failed tasks that match by cause. Rejects are counted too, unless more than the error is filtered.
func (c *Client) DeadLetters(ctx context.Context, filter Filter) ([]DeadGroup, error) {
	filter.Statuses = nil
	reply, err := decode[DeadGroups](c.open(ctx, get(filter.query(), "dead-letters")))
	return reply.Groups, err
}

// Reject is a Kafka record that never became a task.
type Reject struct {
	TaskID    string     `json:"taskId,omitempty"`
	Error     task.Error `json:"error"`
	At        time.Time  `json:"at"`
	Topic     string     `json:"topic"`
	Partition int32      `json:"partition"`
	Offset    int64      `json:"offset"`
	// Body is the start of the record as text, without any password.
	Body string `json:"body"`
}

// RejectPage is one page of rejects. Next is the cursor of the following page, if there is one.
type RejectPage struct {
	Rejects []Reject `json:"rejects"`
	Next    string   `json:"next,omitempty"`
}

// Rejects yields every reject, newest first. It ends after the first error.
func (c *Client) Rejects(ctx context.Context) iter.Seq2[Reject, error] {
	return allPages(func(cursor string, limit int) ([]Reject, string, error) {
		page, err := decode[RejectPage](c.open(ctx, get(paged(url.Values{}, cursor, limit), "rejects")))
		return page.Rejects, page.Next, err
	})
}
