package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheGeneratedTypesAreCurrent(t *testing.T) {
	want, err := generate("../../schemas")
	if err != nil {
		t.Fatal(err)
	}
	if got, err := os.ReadFile("../../events/types_gen.go"); !bytes.Equal(got, want) {
		t.Errorf(`events/types_gen.go is stale: run "go generate ./..." (read error: %v)`, err)
	}
}

func TestASharedFieldMustHaveOneType(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("../../schemas")); err != nil {
		t.Fatal(err)
	}
	file := filepath.Join(dir, "funds-held.avsc")
	text, err := os.ReadFile(file)
	if err == nil {
		err = os.WriteFile(file, bytes.Replace(text, []byte(`"subtotal", "type": "long"`), []byte(`"subtotal", "type": "double"`), 1), 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	if _, err := generate(dir); err == nil || !strings.Contains(err.Error(), "funds-held.avsc: field subtotal") {
		t.Errorf("got %v, want a refusal that names the file and the field", err)
	}
}
