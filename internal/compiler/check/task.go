package check

import "github.com/busyhour/busyhour/internal/compiler/syntax"

// A task is work that is postponed, and done once. Postponing is what lets
// definitions refer to each other; see the package comment.
type task struct {
	pos     syntax.Pos // where a cycle is reported
	unit    *unit      // takes the errors, whoever forces the task
	do      func()     // nil once it is done
	running bool
}

// postpone returns a task of the current unit. It runs when it is forced, or else in runTasks.
func (c *checker) postpone(pos syntax.Pos, do func()) *task {
	t := &task{pos: pos, unit: c.unit, do: do}
	c.tasks = append(c.tasks, t)
	return t
}

// atEnd postpones work of the current unit until every type has its members and constraints.
func (c *checker) atEnd(do func()) {
	c.finalTasks = append(c.finalTasks, &task{unit: c.unit, do: do})
}

// force runs a task now, unless it is nil or done. It reports an error and returns
// false if the task depends on itself, or lies too deep.
func (c *checker) force(t *task) bool {
	if t == nil || t.do == nil {
		return true
	}
	if t.running {
		c.errs.Addf(t.pos, "this definition depends on itself")
		return false
	}
	entered := c.enter(t.pos)
	if !entered {
		return false
	}
	defer c.leave()

	t.running = true
	c.inUnit(t.unit, t.do)
	t.do = nil
	return true
}

// runTasks does all the work that was postponed.
func (c *checker) runTasks() {
	for i := 0; i < len(c.tasks); i++ { // a task may add more
		c.force(c.tasks[i])
	}
	c.inheritAllConstraints()
	for _, t := range c.finalTasks {
		c.inUnit(t.unit, t.do)
	}
}

// enter counts one more level of resolving, or reports that there are too many. If it
// returns true, the caller must call leave.
//
// The parser's limit does not protect the checker's stack, because a chain of
// references can be long even though each definition in it is flat.
func (c *checker) enter(pos syntax.Pos) bool {
	if c.depth >= syntax.MaxDepth {
		c.errs.Addf(pos, "definitions nest past the limit of %d levels", syntax.MaxDepth)
		return false
	}
	c.depth++
	return true
}

func (c *checker) leave() {
	c.depth--
}
