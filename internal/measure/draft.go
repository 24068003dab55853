package measure

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// draftSuffix ends the name of a draft. A measurement that lasts days saves its record so far
// as a draft, in a file that it replaces each time. That way results.jsonl is only ever
// appended to, and does not grow during the measurement.
const draftSuffix = ".draft.jsonl"

func (f *Folder) draftPath(run string) string {
	return filepath.Join(filepath.Dir(f.Path), run+draftSuffix)
}

// SaveDraft saves an unfinished record. It replaces the previous draft of the same run.
func (f *Folder) SaveDraft(r Record) error {
	line, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return ReplaceFile(f.draftPath(r.Run), append(line, '\n'))
}

// DropDraft removes a run's draft. Call it after adding the run's final record.
func (f *Folder) DropDraft(run string) {
	_ = os.Remove(f.draftPath(run)) // withDrafts ignores a draft that is left behind
}

// withDrafts adds the drafts of runs that are still going, or were killed.
func (r *Results) withDrafts() *Results {
	if filepath.Base(r.Path) != ResultsFile {
		return r
	}
	dir := filepath.Dir(r.Path)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		run, ok := strings.CutSuffix(entry.Name(), draftSuffix)
		if !ok || slices.ContainsFunc(r.Records, func(rec Record) bool { return rec.Run == run }) {
			continue
		}
		draft, err := Load(filepath.Join(dir, entry.Name()))
		if err != nil {
			r.warnf("%v; left out this draft", err)
			continue
		}
		r.extend(draft)
	}
	return r
}
