// Package earlyheap, when a program imports it, puts off the first garbage collection until the
// heap is 32 MB in place of 4 MB. The SQL parsers and the workbook library allocate about 4 MB as
// they initialise, so every start would otherwise pay for a collection that frees nothing, and a
// small run for several. It is a package of its own so that it initialises before the last of them.
package earlyheap

import (
	"os"
	"runtime"
	"runtime/debug"
)

func init() {
	if os.Getenv("GOGC") != "" {
		return
	}
	// The first collection's goal is 4 MB times this percentage. Later ones go by the usual one.
	usual := debug.SetGCPercent(800)
	runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
