package kafka

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

//go:embed pom.xml
var pom []byte

// ClassPath returns the Java class path of Kafka and its tools. The first call
// on a machine fetches the jars with Maven into the user's cache.
func ClassPath(ctx context.Context) (string, error) {
	jars, err := Jars(ctx, pom)
	return filepath.Join(jars, "*"), err
}

// Jars returns the folder, in the user's cache, of the jars that a Maven project depends on.
func Jars(ctx context.Context, pom []byte) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "pavane", fmt.Sprintf("kafka-%.6x", sha256.Sum256(pom)))
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return "", fmt.Errorf("wait for another fetch of Kafka's jars: %w", err)
	}
	defer lock.Close()

	jars := filepath.Join(dir, "jars")
	if _, err := os.Stat(jars); err != nil {
		if err := fetch(ctx, pom, jars); err != nil {
			return "", fmt.Errorf("fetch Kafka's jars with Maven: %w", err)
		}
	}
	return jars, nil
}

// fetch works aside and then renames, so jars exists only when it is whole.
func fetch(ctx context.Context, pom []byte, jars string) error {
	staging, err := os.MkdirTemp(filepath.Dir(jars), "fetch-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(staging) }() // A leftover is harmless.
	if err := os.WriteFile(filepath.Join(staging, "pom.xml"), pom, 0o644); err != nil {
		return err
	}
	maven := exec.CommandContext(ctx, "mvn", "--batch-mode", "--quiet",
		"dependency:copy-dependencies", "-DincludeScope=runtime", "-DoutputDirectory=jars")
	maven.Dir = staging
	if output, err := maven.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	return os.Rename(filepath.Join(staging, "jars"), jars)
}
