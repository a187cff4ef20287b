//go:build slow

package guards

import (
	"testing"

	"github.com/pavane-saga/pavane/e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
