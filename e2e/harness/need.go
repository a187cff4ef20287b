package harness

import (
	"os"
	"os/exec"
	"testing"
)

// Need returns the path of a program. If it is missing the test is skipped, or with CI=true fails.
func Need(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	Check(t, err)
	return path
}
