package recorder

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/busyhour/busyhour/internal/measure"
)

func open(t *testing.T, options Options) *Recorder {
	t.Helper()
	r, err := Open(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { r.Close() })
	return r
}

func load(t *testing.T, dir string) []measure.Record {
	t.Helper()
	results, err := measure.Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	return results.Records
}

// measured returns a complete record of a load on a target.
func measured(r *Recorder, target string) measure.Record {
	rec, _ := r.MeasureOne(func() (measure.Record, error) {
		return measure.Record{Bench: "http", Impl: "go", Target: target, Metrics: measure.Metrics{measure.Ops: 1}}, nil
	})
	return rec
}

func TestTwoRunsAtOnceCannotShareAFolder(t *testing.T) {
	dir := t.TempDir()
	first := open(t, Options{Dir: dir})
	if _, err := Open(Options{Dir: dir}); !errors.Is(err, ErrLocked) {
		t.Fatalf("the second run got %v", err)
	}
	if err := first.AddRepeats(measured(first, "a")); err != nil {
		t.Fatal(err)
	}
	if got := load(t, dir); len(got) != 1 {
		t.Errorf("a reader finds %d records while the folder is locked", len(got))
	}
	// Writing the file afresh must not lose the lock.
	if err := first.DropTrials(map[string]bool{"": true}); err != nil {
		t.Fatal(err)
	}
	if _, err := Open(Options{Dir: dir}); !errors.Is(err, ErrLocked) {
		t.Fatalf("after a rewrite, the second run got %v", err)
	}
	first.Close()
	open(t, Options{Dir: dir})
}

func TestAFolderThatCannotBeReadIsNotLeftLocked(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, measure.ResultsFile), []byte(`{"format": 99}`), 0o666); err != nil {
		t.Fatal(err)
	}
	for range 2 {
		if _, err := Open(Options{Dir: dir}); err == nil || !strings.Contains(err.Error(), "format 99") {
			t.Errorf("got %v", err)
		}
	}
}

func TestRepeatsAreCountedForEachTarget(t *testing.T) {
	dir := t.TempDir()
	for _, target := range []string{"a", "b", "a"} {
		r := open(t, Options{Dir: dir})
		if err := r.AddRepeats(measured(r, target)); err != nil {
			t.Fatal(err)
		}
		r.Close()
	}
	got := ""
	for _, rec := range load(t, dir) {
		got += fmt.Sprint(rec.Target, rec.Repeat, " ")
		if rec.Run == "" || rec.Env["os"] == nil || rec.Conditions == nil && runtime.GOOS == "linux" {
			t.Errorf("incomplete: %+v", rec)
		}
	}
	if got != "a0 b0 a1 " {
		t.Errorf("got %s", got)
	}
}

func TestARecordIsSavedThoughOtherOutputIsLost(t *testing.T) {
	dir, unprinted, unsaved := t.TempDir(), errors.New("not printed"), errors.New("no profile")
	r := open(t, Options{Dir: dir, Print: func(measure.Record) error { return unprinted }})
	rec := measured(r, "a")
	rec.Profile = &measure.Profile{Unsaved: unsaved}
	if err := r.Add(rec); !errors.Is(err, unprinted) || !errors.Is(err, unsaved) {
		t.Errorf("got %v", err)
	}
	if got := load(t, dir); len(got) != 1 {
		t.Errorf("%d records were saved", len(got))
	}
}

func TestOmitOutput(t *testing.T) {
	dir, printed := t.TempDir(), "nothing"
	r := open(t, Options{Dir: dir, OmitOutput: true, Print: func(rec measure.Record) error {
		printed = rec.Output
		return nil
	}})
	rec := measured(r, "a")
	rec.Output = "a secret"
	if err := r.Add(rec); err != nil {
		t.Fatal(err)
	}
	if saved, kept := load(t, dir)[0].Output, r.Records()[0].Output; saved != "" || printed != "" || kept != rec.Output {
		t.Errorf("saved %q, printed %q, and kept %q", saved, printed, kept)
	}
}

func TestADraftGivesWayToItsRecord(t *testing.T) {
	dir := t.TempDir()
	r := open(t, Options{Dir: dir})
	if err := r.SaveDraft(measured(r, "draft")); err != nil {
		t.Fatal(err)
	}
	if got := load(t, dir); len(got) != 1 || got[0].Target != "draft" {
		t.Errorf("before the end there is %+v", got)
	}
	if err := r.AddRepeats(measured(r, "final")); err != nil {
		t.Fatal(err)
	}
	drafts, _ := filepath.Glob(filepath.Join(dir, "*draft*"))
	if got := load(t, dir); len(got) != 1 || got[0].Target != "final" || drafts != nil {
		t.Errorf("after the end there is %+v, and %q", got, drafts)
	}
}
