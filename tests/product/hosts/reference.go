// Writes the profiles that Go's own /debug/pprof/heap and /debug/pprof/allocs answer with.
package main

import (
	"os"
	"runtime/pprof"
)

func main() {
	for _, name := range []string{"heap", "allocs"} {
		file, err := os.Create("go." + name)
		if err == nil {
			err = pprof.Lookup(name).WriteTo(file, 0)
		}
		if err != nil {
			panic(err)
		}
	}
}
