package compiler

import (
	"fmt"

	"github.com/busyhour/busyhour/internal/compiler/syntax"
)

// maxWarnings limits the warnings, so that a specification with many errors does not hide a
// command's own output.
const maxWarnings = 10

// warnings returns one line for each of the first errors, and then a line that counts the rest.
func warnings(errs syntax.Errors) (lines []string) {
	errs = errs.Sorted()
	for _, e := range errs[:min(len(errs), maxWarnings)] {
		lines = append(lines, fmt.Sprintf("%v: warning: %s", e.Pos, e.Message))
	}
	if len(errs) > maxWarnings {
		lines = append(lines, fmt.Sprintf("warning: and %d more, which `busyhour asn1 check` shows", len(errs)-maxWarnings))
	}
	return lines
}
