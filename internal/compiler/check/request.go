package check

import (
	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/compiler/syntax"
)

// RequestFile is the file name in an error about the text of a requested instance.
const RequestFile = "type"

// A request is an instance of a parameterized type that the user asks for, as in DialArg{usual}.
type request struct {
	text string
	unit *unit
	typ  *schema.Type
}

// resolveRequest resolves text as if it stood in a module that imports everything.
func (c *checker) resolveRequest(text string) request {
	everything := &syntax.Module{Tagging: syntax.Explicit}
	for _, m := range c.modules {
		from := syntax.Import{From: m.Name, OID: m.OID}
		for _, a := range m.Assignments {
			from.Names = append(from.Names, a.Name)
		}
		everything.Imports = append(everything.Imports, from)
	}
	s := scope{module: c.newModule(everything)}

	r := request{text: text, unit: c.newUnit()}
	c.inUnit(r.unit, func() {
		fragment := syntax.NewFragment(&syntax.File{Name: RequestFile, Text: text}, c.errs)
		node, ok := fragment.Type(c.errs)
		switch {
		case !ok:
		case node.Form != syntax.Reference || node.Ref.Args == nil || node.Ref.Fields != nil || node.Constraints != nil:
			c.errs.Addf(node.Pos, "expected a type's name and its parameters, as in Name{first, second}")
		default:
			r.typ = c.typ(s, node)
		}
	})
	return r
}
