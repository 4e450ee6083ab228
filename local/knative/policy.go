package knative

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// policy is a delivery spec with its defaults filled in.
type policy struct {
	retries        int
	linear         bool
	delay, timeout time.Duration
}

// What applies when there is no delivery spec at all (K10, B6).
var (
	defaultSourceDelivery = deliverySpec{Retry: 10, BackoffDelay: "PT0.3S"}
	defaultBrokerDelivery = deliverySpec{Retry: 10}
)

func (d deliverySpec) policy() (policy, error) {
	delay, delayErr := parsePeriod(cmp.Or(d.BackoffDelay, "PT0.2S"))
	timeout, timeoutErr := parsePeriod(cmp.Or(d.Timeout, "PT600S"))
	err := errors.Join(delayErr, timeoutErr, oneOf("delivery.backoffPolicy", d.BackoffPolicy, "linear", "exponential"))
	if err == nil && (d.Retry < 0 || timeout == 0) {
		err = errors.New("delivery.retry must not be negative, and delivery.timeout must be PT0.1S or more")
	}
	return policy{retries: d.Retry, linear: d.BackoffPolicy == "linear", delay: max(delay, time.Millisecond), timeout: timeout}, err
}

// oneOf checks an optional field that has two values.
func oneOf(field, value, first, second string) error {
	if value == "" || value == first || value == second {
		return nil
	}
	return fmt.Errorf("%s is %q: use %s or %s", field, value, first, second)
}

// wait is the pause before retry n, counted from 1 (K11).
func (p policy) wait(n int) time.Duration {
	factor := float64(n)
	if !p.linear {
		factor = math.Exp2(factor)
	}
	return time.Duration(min(float64(p.delay)*factor, math.MaxInt64/2))
}

// retried tells which failures are worth another attempt (K9). Status 0 means that there was no answer.
func retried(status int) bool {
	switch status {
	case 0, http.StatusNotFound, http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests:
		return true
	}
	return status >= http.StatusInternalServerError
}

var period = regexp.MustCompile(`^P(?:(\d{1,4})D)?(?:T(?:(\d{1,5})H)?(?:(\d{1,7})M)?(?:(\d{1,9})(?:[.,](\d)\d*)?S)?)?$`)

// parsePeriod reads an ISO 8601 duration, cut to tenths of a second (K14).
func parsePeriod(text string) (time.Duration, error) {
	parts := period.FindStringSubmatch(text)
	if parts == nil || text == "P" || strings.HasSuffix(text, "T") {
		return 0, fmt.Errorf("%q is not an ISO 8601 duration in days, hours, minutes and seconds, such as PT0.5S", text)
	}
	var total time.Duration
	for i, unit := range []time.Duration{24 * time.Hour, time.Hour, time.Minute, time.Second, time.Second / 10} {
		count, _ := strconv.Atoi(parts[i+1]) // A part that is absent counts as zero.
		total += time.Duration(count) * unit
	}
	return total, nil
}
