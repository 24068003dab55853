// Package corpus finds the real specifications and messages that tests and
// benchmarks read. They belong to their publishers, so they live beside the
// repository, in ../shared/corpus, and never in it.
package corpus

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// Root returns the corpus's folder, which may not exist.
func Root() string {
	return filepath.Join(Repository(), "..", "shared", "corpus")
}

// Repository returns the root of the source tree.
func Repository() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// Path returns the path of something in the corpus. Without a corpus it skips
// the test, or fails it under CI.
func Path(tb testing.TB, elem ...string) string {
	tb.Helper()
	if _, err := os.Stat(Root()); err != nil {
		Missing(tb, "the corpus, ../shared/corpus")
	}
	return filepath.Join(append([]string{Root()}, elem...)...)
}

// Missing skips a test for want of something that it needs, or fails it under
// CI, where everything is meant to be there.
func Missing(tb testing.TB, what string) {
	tb.Helper()
	if os.Getenv("CI") == "true" {
		tb.Fatalf("CI=true, and this test needs %s", what)
	}
	tb.Skipf("skipped: this test needs %s", what)
}
