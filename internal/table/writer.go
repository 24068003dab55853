package table

import (
	"errors"
	"fmt"
	"io"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/interpret"
	"github.com/busyhour/busyhour/internal/traffic"
	"github.com/busyhour/busyhour/internal/valuepath"
)

// These limit a Writer's memory. They are in bytes of text.
const (
	smallText  = 1 << 20  // the most that Append makes of one message
	streamPart = 32 << 10 // how much Stream collects before it writes
	maxCell    = 16 << 20 // the most that Stream puts in one cell
)

var errCellTooLarge = fmt.Errorf("%w: a cell may have 16 MiB; --each gives each element of a list a row", asn1.ErrLimit)

// A Writer makes the rows of a table. Only one goroutine may use it at a time.
type Writer struct {
	table *Table

	// These describe the current message.
	message *traffic.Message
	warn    func(error)
	out     io.Writer // nil for Append, which only collects the rows
	text    []byte
	start   int // where the message's rows begin in text

	rows   valuepath.Walker // walks to the elements that make rows
	cells  valuepath.Walker // walks from there to the values of a cell
	column int              // the index of the current column
	cell   cell
	states []columnState

	// These are the methods row and value. They are bound once, because binding allocates.
	visitRow, visitValue func(*schema.Value) error
}

// A columnState is what a writer remembers about a column within one message.
type columnState struct {
	mismatches int // how many values did not fit the format

	// A cell whose path starts outside the row's element is the same in many rows, so its
	// CSV is cached. The cache is valid while the trail to the scope has the same indexes.
	isCached bool
	cached   []byte
	indexes  []int
}

// NewWriter returns a writer of t's rows.
func (t *Table) NewWriter() *Writer {
	w := &Writer{table: t, states: make([]columnState, len(t.columns))}
	w.visitRow = w.row
	w.visitValue = w.value
	return w
}

// Append appends the rows of the message m, whose value is v. It calls warn for
// values that do not fit their formats. If the rows would take much memory it
// returns [interpret.ErrNotSmall]. After any error it returns b as it was.
func (w *Writer) Append(b []byte, m *traffic.Message, v *schema.Value, warn func(error)) ([]byte, error) {
	w.text = b
	w.out = nil
	w.cell.limit = smallText
	w.cell.tooLarge = interpret.ErrNotSmall
	if err := w.walk(m, v, nil, warn); err != nil {
		return b, err
	}
	return w.text, nil
}

// Stream writes the rows of a message of any size. If it fails, the rows before the error have been written.
func (w *Writer) Stream(out io.Writer, m *traffic.Message, streamed *interpret.Streamed, warn func(error)) error {
	w.text = nil
	w.out = out
	w.cell.limit = maxCell
	w.cell.tooLarge = errCellTooLarge
	err := w.walk(m, streamed.Value(), streamed, warn)
	return errors.Join(err, w.flush())
}

// walk makes the rows of one message.
func (w *Writer) walk(m *traffic.Message, v *schema.Value, streamed *interpret.Streamed, warn func(error)) error {
	w.message = m
	w.warn = warn
	w.start = len(w.text)
	w.rows.Streamed = streamed
	w.cells.Streamed = streamed
	w.cell.streamed = streamed
	for i := range w.states {
		w.states[i].mismatches = 0
		w.states[i].isCached = false
	}
	if len(w.table.each) == 0 && v.Type.Kind != schema.Open { // the message is the row, so no walk is needed
		w.rows.Trail = append(w.rows.Trail[:0], interpret.Position{Value: v})
		w.rows.Depths = append(w.rows.Depths[:0], 1)
		return w.row(v)
	}
	return w.rows.WalkMessage(w.table.each, v, w.visitRow)
}

func (w *Writer) flush() error {
	_, err := w.out.Write(w.text)
	w.text = w.text[:0]
	return err
}

// row adds the row for the element that w.rows is visiting.
func (w *Writer) row(*schema.Value) error {
	start := len(w.text)
	columns := w.table.columns
	for i := range columns {
		if i > 0 {
			w.text = append(w.text, ',')
		}
		w.column = i
		if err := w.addCell(&columns[i], &w.states[i]); err != nil {
			w.text = w.text[:start]
			return fmt.Errorf("the field %s: %w", columns[i].name, err)
		}
	}
	if len(w.text) == start {
		w.text = append(w.text, `""`...) // readers of CSV skip an empty line
	}
	w.text = append(w.text, '\n')

	switch {
	case w.out == nil && len(w.text)-w.start > smallText:
		return interpret.ErrNotSmall
	case w.out != nil && len(w.text) >= streamPart:
		return w.flush()
	}
	return nil
}

// addCell adds a column's cell to the row. It tries the fastest way first: the cache, then
// writing a simple value straight into the row, and last collecting the values in w.cell.
func (w *Writer) addCell(c *column, state *columnState) error {
	scope := w.rows.Trail[:w.rows.Depths[c.scope]]
	if state.isCachedFor(scope) {
		w.text = append(w.text, state.cached...)
		return nil
	}

	start := len(w.text)
	var v *schema.Value
	isDirect, dependsOnRow := false, false
	if c.origin == nil {
		v, isDirect = c.path.Direct(scope.Last())
	}
	isDone := isDirect && v == nil // an empty cell
	if v != nil && !w.table.forSpreadsheet {
		w.text, isDone = w.cell.appendSimple(w.text, v, c.format)
	}
	if !isDone {
		var err error
		dependsOnRow, err = w.fillCell(c, scope, v)
		if err != nil {
			return err
		}
		w.text = w.cell.appendTo(w.text[:start], c.format, w.table.forSpreadsheet)
	}

	state.isCached = c.scope < len(w.table.each) && !dependsOnRow
	if state.isCached {
		state.cache(w.text[start:], scope)
	}
	return nil
}

// fillCell collects a column's values in w.cell. If the caller knows that there is exactly one,
// it passes that as only. The result says whether another row with the same scope may have other values.
func (w *Writer) fillCell(c *column, scope interpret.Trail, only *schema.Value) (dependsOnRow bool, err error) {
	w.cell.reset()
	if c.origin != nil {
		w.origin(c)
		return false, nil
	}
	if only != nil {
		mismatch, err := w.cell.add(only, c.format)
		if mismatch == nil {
			return false, err
		}
		w.cell.reset() // the warning needs the value's place, which only a walk has
	}
	err = w.cells.Walk(c.path, w.rows.Trail, len(scope), w.visitValue)
	return w.cells.DependsOnGuide, err
}

// isCachedFor reports whether the cached cell is valid for the scope at the end of a trail.
func (s *columnState) isCachedFor(scope interpret.Trail) bool {
	if !s.isCached || len(s.indexes) != len(scope) {
		return false
	}
	for i := range scope {
		if s.indexes[i] != scope[i].Index {
			return false
		}
	}
	return true
}

func (s *columnState) cache(csv []byte, scope interpret.Trail) {
	s.cached = append(s.cached[:0], csv...)
	s.indexes = s.indexes[:0]
	for _, position := range scope {
		s.indexes = append(s.indexes, position.Index)
	}
}

// origin fills w.cell with an origin field.
func (w *Writer) origin(c *column) {
	if c.origin.needsCapture && w.message.Packet == nil {
		w.warn(interpret.Notice("the field " + c.name + " stays empty, as only a capture has it"))
		return
	}
	w.cell.text = c.appendOrigin(w.cell.text, w.message)
	w.cell.values = 1
	w.cell.isNumber = c.origin.isNumber
}

// value adds to the cell the value that w.cells is visiting.
func (w *Writer) value(v *schema.Value) error {
	const maxListed = 10 // for one column of one message
	c, state := &w.table.columns[w.column], &w.states[w.column]
	mismatch, err := w.cell.add(v, c.format)
	if mismatch == nil {
		return err
	}
	state.mismatches++
	switch {
	case state.mismatches <= maxListed:
		w.warn(fmt.Errorf("the field %s has %v as it is, and not as %s: %w", c.name, w.cells.Trail, c.format.name, mismatch))
	case state.mismatches == maxListed+1:
		w.warn(fmt.Errorf("the field %s has more such values, which are not listed", c.name))
	}
	return err
}
