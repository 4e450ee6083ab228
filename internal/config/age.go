package config

import (
	"strconv"
	"strings"
	"time"
)

// Age is a duration that may also be written in days, as in 30d.
type Age time.Duration

// Decode implements envconfig.Decoder.
func (a *Age) Decode(value string) error {
	if days, err := strconv.ParseUint(strings.TrimSuffix(value, "d"), 10, 16); err == nil && strings.HasSuffix(value, "d") {
		*a = Age(time.Duration(days) * 24 * time.Hour)
		return nil
	}
	duration, err := time.ParseDuration(value)
	*a = Age(duration)
	return err
}
