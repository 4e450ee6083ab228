// Package version names this build of docmill.
package version

// Version is set by the linker in `make build`.
var Version = "dev"
