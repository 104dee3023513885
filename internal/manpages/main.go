// Command manpages writes twdb's man pages into a folder. It is a program of its own so that the
// Markdown renderer that it needs stays out of the twdb binary.
package main

import (
	"log"
	"os"

	"github.com/spf13/cobra/doc"

	"github.com/twdb/twdb/internal/cli"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: manpages FOLDER")
	}
	header := &doc.GenManHeader{Section: "1", Source: "twdb", Manual: "twdb manual"}
	if err := doc.GenManTree(cli.Command(), header, os.Args[1]); err != nil {
		log.Fatal(err)
	}
}
