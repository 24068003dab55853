//go:build slow

package cli_test

import (
	"path/filepath"
	"testing"
)

// TestSlowScript runs the transcripts that take several seconds, such as the whole built-in suite.
func TestSlowScript(t *testing.T) {
	runScripts(t, filepath.Join("testdata", "slow"))
}
