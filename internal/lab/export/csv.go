// Package export writes results for other tools: a spreadsheet, and benchstat.
package export

import (
	"encoding/csv"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/busyhour/busyhour/internal/lab/stats"
	"github.com/busyhour/busyhour/internal/measure"
)

var fixedColumns = []string{"run", "time", "bench", "impl", "server", "command", "repeat", "status", "reason"}

// CSV writes a row a record, and a column for each parameter and each metric.
// A record that failed has no figures.
func CSV(w io.Writer, records []measure.Record) error {
	var params []string
	seen := measure.Metrics{}
	for _, r := range records {
		for _, p := range r.Params {
			if !slices.Contains(params, p.Name) {
				params = append(params, p.Name)
			}
		}
		maps.Copy(seen, allFigures(r))
	}
	metrics := slices.Sorted(maps.Keys(seen))

	head := slices.Clone(fixedColumns)
	addColumn := func(prefix, name string, taken []string) {
		for slices.Contains(head, name) || slices.Contains(taken, name) {
			name = prefix + name
		}
		head = append(head, name)
	}
	for _, name := range params {
		addColumn("param_", name, metrics)
	}
	for _, name := range metrics {
		addColumn("metric_", name, nil)
	}

	out := csv.NewWriter(w)
	write := func(cells []string) {
		for i := range cells {
			cells[i] = inert(cells[i])
		}
		_ = out.Write(cells) // Error reports it
	}
	write(head)
	for _, r := range records {
		when := ""
		if !r.Time.IsZero() {
			when = r.Time.Format(time.RFC3339)
		}
		row := []string{r.Run, when, r.Bench, r.Impl, r.Server, r.Command, strconv.Itoa(r.Repeat), string(r.Status), r.Reason}
		for _, name := range params {
			value, _ := r.Params.Get(name)
			row = append(row, value)
		}
		figures := allFigures(r)
		for _, name := range metrics {
			text := ""
			if v, ok := figures[name]; ok {
				text = strconv.FormatFloat(v, 'f', -1, 64)
			}
			row = append(row, text)
		}
		write(row)
	}
	out.Flush()
	return out.Error()
}

// allFigures returns a record's metrics and those derived from them.
func allFigures(r measure.Record) measure.Metrics {
	if r.Status != measure.OK {
		return nil
	}
	figures := stats.Figures(r)
	maps.Copy(figures, r.Metrics)
	return figures
}

var plainNumber = regexp.MustCompile(`^-?\d+(\.\d+)?$`)

// inert puts an apostrophe before text that a spreadsheet would run as a formula.
func inert(cell string) string {
	if text := strings.TrimSpace(cell); text != "" && strings.ContainsAny(text[:1], "=+-@") && !plainNumber.MatchString(cell) {
		return "'" + cell
	}
	return cell
}
