package main

import (
	"io"
	"os"

	"github.com/pavane-saga/pavane/internal/terminal"
)

// output is embedded in a command that prints data.
type output struct {
	JSON bool `help:"Print JSON. A list has one object on each line."`
}

type printer interface{ Print(io.Writer) }

func (o output) print(result printer) error {
	if o.JSON {
		return terminal.JSON(os.Stdout, result)
	}
	result.Print(os.Stdout)
	return nil
}
