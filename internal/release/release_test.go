package release_test

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/busyhour/busyhour/internal/cli"
	"github.com/busyhour/busyhour/internal/lab/export"
	"github.com/busyhour/busyhour/internal/lab/suite"
	"github.com/busyhour/busyhour/internal/measure"
	"github.com/busyhour/busyhour/internal/release"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"busyhour": func() { os.Exit(cli.Main(os.Args[1:])) }})
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func eachRelease(t *testing.T, test func(t *testing.T, dir string)) {
	dirs := must(filepath.Glob("testdata/v*"))
	if dirs == nil {
		t.Fatal("no release is frozen")
	}
	for _, dir := range dirs {
		t.Run(filepath.Base(dir), func(t *testing.T) { test(t, dir) })
	}
}

func lines(elem ...string) []string {
	return strings.Split(strings.TrimSpace(string(must(os.ReadFile(filepath.Join(elem...))))), "\n")
}

func TestCommandsAndFlagsRemain(t *testing.T) {
	now := release.Commands(cli.Command())
	eachRelease(t, func(t *testing.T, dir string) {
		for _, line := range lines(dir, "commands.txt") {
			if !slices.Contains(now, line) {
				t.Errorf("gone: %s", line)
			}
		}
	})
}

func TestGeneratedCodeStillWorks(t *testing.T) {
	eachRelease(t, func(t *testing.T, dir string) {
		if out, err := exec.Command("go", "test", "-vet=off", "./"+filepath.ToSlash(dir)+"/sample").CombinedOutput(); err != nil {
			t.Errorf("%v\n%.5000s", err, out)
		}
	})
}

func TestStoredFilesStillServe(t *testing.T) {
	eachRelease(t, func(t *testing.T, dir string) {
		testscript.Run(t, testscript.Params{
			Files: []string{filepath.Join(dir, "check.txtar")},
			Setup: func(env *testscript.Env) error { return os.CopyFS(env.WorkDir, os.DirFS(dir)) },
		})
	})
}

// Merging and resuming write records again, so all that a record held must survive reading.
func TestResultsOpenWhole(t *testing.T) {
	eachRelease(t, func(t *testing.T, dir string) {
		results := must(measure.Load(filepath.Join(dir, "results")))
		stored := lines(dir, "results", "results.jsonl")
		if len(results.Records) != len(stored) || results.Warnings != nil {
			t.Fatalf("%d records of %d, and %q", len(results.Records), len(stored), results.Warnings)
		}
		for i, record := range results.Records {
			if path := lost(tree([]byte(stored[i])), tree(must(json.Marshal(record)))); path != "" {
				t.Errorf("record %d has lost or changed %s", i+1, path)
			}
		}

		var now strings.Builder
		if err := export.CSV(&now, results.Records); err != nil {
			t.Fatal(err)
		}
		if path := lost(columns(string(must(os.ReadFile(filepath.Join(dir, "export.csv"))))), columns(now.String())); path != "" {
			t.Errorf("the export has lost or changed %s", path)
		}

		for _, trial := range must(suite.Load(filepath.Join(dir, "suite.yaml"), suite.Options{})).Trials() {
			if !slices.ContainsFunc(results.Records, func(r measure.Record) bool { return r.Trial == trial.ID() }) {
				t.Errorf("--resume would run %v again", trial)
			}
		}
	})
}

func tree(text []byte) (v any) {
	if err := json.Unmarshal(text, &v); err != nil {
		panic(err)
	}
	return v
}

func columns(text string) any {
	rows := must(csv.NewReader(strings.NewReader(text)).ReadAll())
	byName := map[string]any{}
	for i, name := range rows[0] {
		var cells []any
		for _, row := range rows[1:] {
			cells = append(cells, row[i])
		}
		byName[name] = cells
	}
	return byName
}

// lost returns the path of something in old that now lacks, or "". Now may have more members.
func lost(old, now any) string {
	switch old := old.(type) {
	case map[string]any:
		now, _ := now.(map[string]any)
		for name, member := range old {
			if path := lost(member, now[name]); path != "" {
				return "." + name + path
			}
		}
	case []any:
		now, _ := now.([]any)
		if len(now) != len(old) {
			return fmt.Sprintf(", which had %d elements", len(old))
		}
		for i := range old {
			if path := lost(old[i], now[i]); path != "" {
				return fmt.Sprintf("[%d]%s", i, path)
			}
		}
	default:
		if old != now {
			return fmt.Sprintf(", which was %.100v", old)
		}
	}
	return ""
}
