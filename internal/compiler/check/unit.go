package check

import "github.com/busyhour/busyhour/internal/compiler/syntax"

// A unit is a part of a specification that is usable or broken as a whole. Each of
// these has one: a module's header, a failed import, the text of a definition, its
// result, an instance, the arguments of an instance, and each setting of an object.
//
// A unit is broken if it has a fatal error, or depends on a broken unit. That can only
// be decided at the end. When A takes a pointer to B, the members of B may not have been
// resolved yet, so its errors are still to be found.
//
// The rest of the package does not pass units around. It reports errors to c.errs, and
// they go to whichever unit is current.
type unit struct {
	errors syntax.Errors // only the fatal ones
	deps   []*unit
	broken bool // set by [checker.markBrokenUnits]
}

// newUnit returns a unit that depends on deps.
func (c *checker) newUnit(deps ...*unit) *unit {
	u := &unit{deps: deps}
	c.units = append(c.units, u)
	return u
}

// inUnit does work with u as the current unit.
func (c *checker) inUnit(u *unit, work func()) {
	outer := c.unit
	c.switchTo(u)
	work()
	c.switchTo(outer)
}

// switchTo gives the current unit the errors since the last switch, and makes u current.
func (c *checker) switchTo(u *unit) {
	recent := (*c.errs)[c.attributed:]
	c.unit.errors = append(c.unit.errors, recent.Only(syntax.Fatal)...)
	c.attributed = len(*c.errs)
	c.unit = u
}

// errorIn reports a fatal error that breaks u, whichever unit is current.
func (c *checker) errorIn(u *unit, pos syntax.Pos, format string, args ...any) {
	c.inUnit(u, func() { c.errs.Addf(pos, format, args...) })
}

// dependOn records that the current unit depends on u.
func (c *checker) dependOn(u *unit) {
	c.unit.deps = append(c.unit.deps, u)
}

// markBrokenUnits marks the units that have an error, and all that depend on one of those.
func (c *checker) markBrokenUnits() {
	var broken []*unit
	for _, u := range c.units {
		if len(u.errors) > 0 {
			u.broken = true
			broken = append(broken, u)
		}
	}
	if broken == nil {
		return
	}

	users := map[*unit][]*unit{}
	for _, u := range c.units {
		for _, dep := range u.deps {
			users[dep] = append(users[dep], u)
		}
	}

	for i := 0; i < len(broken); i++ {
		for _, user := range users[broken[i]] {
			if !user.broken {
				user.broken = true
				broken = append(broken, user)
			}
		}
	}
}

// causes returns the errors that break u: its own, and those of the units that it depends on.
func (u *unit) causes() error {
	var errs syntax.Errors
	seen := map[*unit]bool{u: true}
	queue := []*unit{u}
	for i := 0; i < len(queue); i++ {
		errs = append(errs, queue[i].errors...)
		for _, dep := range queue[i].deps {
			if dep.broken && !seen[dep] {
				seen[dep] = true
				queue = append(queue, dep)
			}
		}
	}
	return errs.Sorted()
}
