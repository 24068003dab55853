package conformance

import (
	"errors"
	"testing"

	"github.com/busyhour/busyhour/internal/compiler/syntax"
)

func TestInterpretedOwn(t *testing.T)       { Run(t, Interpreted, Own(t)) }
func TestInterpretedSmall(t *testing.T)     { Run(t, Interpreted, Small(t)) }
func TestInterpretedPublished(t *testing.T) { Run(t, Interpreted, Published(t)) }
func TestInterpretedEdges(t *testing.T)     { Run(t, Interpreted, Edges(t)) }

func TestInterpretedMemory(t *testing.T) { CheckMemoryLimit(t, Interpreted, Own(t), 2000) }

func TestInterpretedPublishedMemory(t *testing.T) {
	mutations := 300
	if isQuickRun() {
		mutations = 20
	}
	CheckMemoryLimit(t, Interpreted, Published(t), mutations)
}

func TestInvalidModules(t *testing.T) {
	for _, spec := range Edges(t) {
		c := spec.Cases[0]
		if c.Expect != expectRejectModule {
			continue
		}
		var errs syntax.Errors
		if _, err := spec.Load(); !errors.As(err, &errs) {
			t.Errorf("%s compiles", c.ID)
		} else if line, _ := errs[0].Pos.LineColumn(); line != c.Line || len(errs) > 1 {
			t.Errorf("%s: want one error, at line %d; got\n%v", c.ID, c.Line, err)
		}
	}
}
