package serve

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/docmill/docmill/internal/config"
	"github.com/docmill/docmill/internal/coordinator"
	"github.com/docmill/docmill/internal/courier"
	"github.com/docmill/docmill/internal/kafka"
	"github.com/docmill/docmill/internal/ledger"
	"github.com/docmill/docmill/internal/store"
)

// Clients are a process's connections to the ledger, Kafka and the store.
type Clients struct {
	Settings config.Settings
	Log      *slog.Logger
	Ledger   *ledger.Ledger
	Store    *store.Store
	Admin    *kafka.Admin
	Courier  *courier.Courier
	producer *kafka.Producer
}

// Connect checks that the settings are there, and makes clients that connect on first use.
func Connect(ctx context.Context, settings config.Settings, log *slog.Logger) (*Clients, error) {
	if err := errors.Join(settings.Ledger.Require(), settings.Kafka.Require(), settings.Store.Require()); err != nil {
		return nil, err
	}
	c := &Clients{Settings: settings, Log: log}
	var err error
	if c.Store, err = store.New(ctx, settings.Store); err != nil {
		return nil, err
	}
	if c.Ledger, err = ledger.Open(settings.Ledger, settings.Work); err != nil {
		return nil, err
	}
	if c.producer, err = kafka.NewProducer(settings.Kafka, log); err != nil {
		c.Ledger.Close()
		return nil, err
	}
	if c.Admin, err = kafka.NewAdmin(settings.Kafka); err != nil {
		c.Ledger.Close()
		c.producer.Close()
		return nil, err
	}
	c.Courier = courier.New(c.Ledger, c.producer, kafka.NewTopics(settings.Kafka.Prefix), log)
	return c, nil
}

// Close ends the connections.
func (c *Clients) Close() {
	c.Admin.Close()
	c.producer.Close()
	c.Ledger.Close()
}

// Coordinator makes a coordinator on these connections.
func (c *Clients) Coordinator() (*coordinator.Coordinator, error) {
	return coordinator.New(coordinator.Parts{Settings: c.Settings, Ledger: c.Ledger, Store: c.Store, Courier: c.Courier, Admin: c.Admin, Log: c.Log})
}

// await returns once a service answers. One that is away is named in the log and waited for;
// one that refuses the settings stops the process.
func (c *Clients) await(ctx context.Context, ping func(context.Context) error) error {
	for said, wait := "", 20*time.Millisecond; ; wait = min(2*wait, time.Second) {
		limited, cancel := context.WithTimeout(ctx, 10*time.Second)
		err := ping(limited)
		cancel()
		if err == nil || errors.Is(err, ledger.ErrRefused) || errors.Is(err, kafka.ErrSettings) {
			return err
		}
		if err.Error() != said && ctx.Err() == nil {
			said = err.Error()
			c.Log.Warn("waiting for a service", "error", err)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(wait):
		}
	}
}
