package report

import (
	"fmt"
	"strings"

	"github.com/busyhour/busyhour/internal/lab/tune"
	"github.com/busyhour/busyhour/internal/measure"
)

// addLeakChecks gives a tuning's section the verdict of each setting, if there are any.
func addLeakChecks(s *section, study *tune.Study) {
	if len(study.Soaked) == 0 {
		return
	}
	g := grid{Title: "leak check", Metrics: append([]string{"of"}, findingHeadings...)}
	for _, r := range study.Soaked {
		setting, _ := tune.SettingOf(r.Params)
		g.Rows = append(g.Rows, row{Name: setting.String(), Cells: leakCells(r)})
	}
	s.Grids = append(s.Grids, g)

	var leaking []string
	for _, setting := range study.Leaking() {
		leaking = append(leaking, setting.String())
	}

	if len(leaking) > 0 {
		s.Alarm = true
		s.Finding += fmt.Sprintf(" The service leaks under %s, and no setting mends a leak.", strings.Join(leaking, ", "))
	}
}

// leakCells shows the quantity that decided a leak check, or else its memory.
func leakCells(r *measure.Record) []cell {
	if r.Soak == nil || len(r.Soak.Findings) == 0 {
		return []cell{{}, {}, {}, {}, {}, {Value: "failed"}}
	}
	decisive := r.Soak.Findings[0]
	for _, f := range r.Soak.Findings {
		if f.Verdict == r.Soak.Verdict {
			decisive = f
			break
		}
	}
	return append([]cell{{Value: gaugeName(decisive.Of)}}, findingCells(decisive, r.Soak.Verdict)...)
}
