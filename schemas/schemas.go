// Package schemas holds the Avro schema of every event. They are the source of the Go types in package events.
package schemas

import "embed"

// Files holds the current schemas, and under released/ every version that has been released.
//
//go:embed *.avsc released
var Files embed.FS

// Text returns the schema in the named file, such as "booking-requested.avsc". It panics if there is none.
func Text(file string) string {
	text, err := Files.ReadFile(file)
	if err != nil {
		panic(err)
	}
	return string(text)
}
