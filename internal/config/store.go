package config

import "slices"

// Store says where documents and outputs are. Credentials and region come from the AWS default chain.
type Store struct {
	Endpoint  string `envconfig:"DOCMILL_S3_ENDPOINT"`
	PathStyle bool   `envconfig:"DOCMILL_S3_PATH_STYLE"`
	// Bucket takes uploads and outputs.
	Bucket        string   `envconfig:"DOCMILL_BUCKET"`
	SourceBuckets []string `envconfig:"DOCMILL_SOURCE_BUCKETS"`
}

func defaultStore() Store { return Store{} }

// Require checks what a role that uses the store needs.
func (s Store) Require() error {
	return required(s.Bucket, "DOCMILL_BUCKET", "the bucket for uploads and outputs")
}

// MayRead reports whether a request may name a source in bucket.
func (s Store) MayRead(bucket string) bool {
	if len(s.SourceBuckets) == 0 {
		return bucket == s.Bucket
	}
	return slices.Contains(s.SourceBuckets, bucket) || slices.Contains(s.SourceBuckets, "*")
}

func (s Store) validate() error { return nil }
