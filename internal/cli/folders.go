package cli

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// outputFolders gives each readable input a folder of its own below out. An input whose name is taken, by another
// input or by a file that is already there, gets a number after it.
func outputFolders(out string, inputs []input) []string {
	taken := map[string]bool{}
	for _, in := range inputs {
		for parent := path.Dir(in.name); parent != "."; parent = path.Dir(parent) {
			taken[parent] = true
		}
	}
	folders := make([]string, len(inputs))
	take := func(i int, name string) {
		folder := filepath.Join(out, name)
		if taken[name] {
			return
		}
		if info, err := os.Stat(folder); err != nil || info.IsDir() {
			taken[name], folders[i] = true, folder
		}
	}
	// Own names go first, so that no numbered name takes one.
	for i, in := range inputs {
		if in.fault == nil {
			take(i, in.name)
		}
	}
	repeats := map[string]int{}
	for i, in := range inputs {
		for in.fault == nil && folders[i] == "" {
			repeats[in.name]++
			take(i, numbered(in.name, repeats[in.name]+1))
		}
	}
	return folders
}

func numbered(name string, n int) string {
	const roomBeforeNumber = 240 // of a file name's 255 bytes
	dir, base := path.Split(name)
	if len(base) > roomBeforeNumber {
		base = strings.ToValidUTF8(base[:roomBeforeNumber], "")
	}
	return fmt.Sprintf("%s%s-%d", dir, base, n)
}
