package task

// CloudEvent types that docmill takes in.
const (
	// EventRequested carries a [Request].
	EventRequested = "docmill.task.requested.v1"
	// EventReplay carries a [Replay].
	EventReplay = "docmill.task.replay.v1"
)

// CloudEvent types of outcomes. Their data is the [Task], in brief.
const (
	EventSucceeded = "docmill.task.succeeded.v1"
	EventFailed    = "docmill.task.failed.v1"
	EventCancelled = "docmill.task.cancelled.v1"
)

// OutcomeEvent is the event type that announces a final status.
func OutcomeEvent(final Status) string { return "docmill.task." + string(final) + ".v1" }

// Replay asks for a new run of a finished task. Run names the run that it replaces, so delivering it twice starts one.
type Replay struct {
	TaskID string `json:"taskId"`
	Run    int    `json:"run"`
}
