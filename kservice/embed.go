// Package kservice holds the Knative manifests: a Service for each function, a KafkaSource for each lane, and the
// Broker. A cluster and `docmill up` run the same files.
package kservice

import "embed"

// FS holds the manifests and their kustomization at its root. What is under examples is not live.
//
//go:embed *.yaml examples/*.yaml
var FS embed.FS
