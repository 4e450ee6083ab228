// Command docmill-fn is the entry point of the container images: it runs one role, configured by the environment.
package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/docmill/docmill/internal/engine/worker"
	"github.com/docmill/docmill/internal/serve"
)

func main() {
	worker.Main()
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: docmill-fn", strings.Join(serve.Roles(), "|"))
		os.Exit(2)
	}
	if err := serve.Role(context.Background(), os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "docmill-fn:", err)
		os.Exit(1)
	}
}
