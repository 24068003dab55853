package recorder

import (
	"path/filepath"
	"slices"

	"github.com/busyhour/busyhour/internal/lab/report"
	"github.com/busyhour/busyhour/internal/measure"
)

// WriteReport draws the report beside its results, and returns its path.
func WriteReport(results *measure.Results) (string, error) {
	page, err := report.HTML(results)
	if err != nil {
		return "", err
	}
	path := filepath.Join(filepath.Dir(results.Path), measure.ReportFile)
	return path, measure.ReplaceFile(path, page)
}

// SaveDraft saves the unfinished record of a long measurement, until the final one is added.
// It also draws the report, so that a browser can follow the run.
func (r *Recorder) SaveDraft(rec measure.Record) error {
	if r.folder == nil {
		return nil
	}
	rec.NoteConditions(nil)
	rec.Complete(r.Run, r.Env)
	if err := r.folder.SaveDraft(rec); err != nil {
		return err
	}
	records := append(slices.Clip(r.folder.Records), rec)
	_, err := WriteReport(&measure.Results{Path: r.folder.Path, Records: records})
	return err
}
