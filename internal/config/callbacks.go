package config

import (
	"encoding/base64"
	"errors"
	"slices"
	"strings"
)

// Callbacks governs how outcomes are signed and where they may go.
type Callbacks struct {
	Keys []CallbackKey `envconfig:"DOCMILL_CALLBACK_KEYS"`
	// Allow lists the private host names, addresses and ranges that callbacks may reach.
	Allow []string `envconfig:"DOCMILL_CALLBACK_ALLOW"`
}

// CallbackKey is a Standard Webhooks secret with its id, written as id:whsec_….
type CallbackKey struct{ ID, Secret string }

// Decode implements envconfig.Decoder.
func (k *CallbackKey) Decode(value string) error {
	k.ID, k.Secret, _ = strings.Cut(strings.TrimSpace(value), ":")
	encoded, prefixed := strings.CutPrefix(k.Secret, "whsec_")
	if raw, err := base64.StdEncoding.DecodeString(encoded); k.ID == "" || !prefixed || err != nil || len(raw) == 0 {
		return errors.New("write each key as id:whsec_ followed by base64")
	}
	return nil
}

// Key finds a signing key by its id; the empty id means the first.
func (c Callbacks) Key(id string) (CallbackKey, bool) {
	i := slices.IndexFunc(c.Keys, func(k CallbackKey) bool { return id == "" || k.ID == id })
	if i < 0 {
		return CallbackKey{}, false
	}
	return c.Keys[i], true
}
