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

// The bounds of a Writer's memory.
const (
	smallText  = 1 << 20  // of the rows that Append makes of one message
	streamPart = 32 << 10 // of rows, after which Stream writes them
	maxCell    = 16 << 20
)

var errCellTooLarge = fmt.Errorf("%w: a cell may have 16 MiB; --each gives each element of a list a row", asn1.ErrLimit)

// A Writer makes the rows of a table. It is for one goroutine.
type Writer struct {
	table *Table

	// Of the message at hand:
	message *traffic.Message
	warn    func(error)
	out     io.Writer // nil if the rows are only gathered
	text    []byte
	start   int // of the message's rows in text

	rows, cells valuepath.Walker // to the elements, and from there to the values
	column      int              // at hand
	cell        cell
	states      []columnState

	// These are bound once, as doing so allocates.
	visitRow, visitValue func(*schema.Value) error
}

// A columnState is what a writer remembers of a column within one message.
type columnState struct {
	misfits int

	// A cell from outside the element is the same in many rows. This is its CSV
	// for as long as the path starts at the value which has these indexes.
	isCached bool
	cached   []byte
	indexes  []int
}

// NewWriter returns a writer of t's rows.
func (t *Table) NewWriter() *Writer {
	w := &Writer{table: t, states: make([]columnState, len(t.columns))}
	w.visitRow, w.visitValue = w.row, w.value
	return w
}

// Append appends the rows of the message m, whose value is v. It calls warn for
// values that do not fit their formats. If the rows would take much memory it
// returns [interpret.ErrNotSmall]. After any error it returns b as it was.
func (w *Writer) Append(b []byte, m *traffic.Message, v *schema.Value, warn func(error)) ([]byte, error) {
	w.text, w.out = b, nil
	w.cell.limit, w.cell.tooLarge = smallText, interpret.ErrNotSmall
	if err := w.walk(m, v, nil, warn); err != nil {
		return b, err
	}
	return w.text, nil
}

// Stream writes the rows of a message of any size. After an error, those before it have been written.
func (w *Writer) Stream(out io.Writer, m *traffic.Message, streamed *interpret.Streamed, warn func(error)) error {
	w.text, w.out = nil, out
	w.cell.limit, w.cell.tooLarge = maxCell, errCellTooLarge
	err := w.walk(m, streamed.Value(), streamed, warn)
	return errors.Join(err, w.flush())
}

func (w *Writer) walk(m *traffic.Message, v *schema.Value, streamed *interpret.Streamed, warn func(error)) error {
	w.message, w.warn, w.start = m, warn, len(w.text)
	w.rows.Streamed, w.cells.Streamed, w.cell.streamed = streamed, streamed, streamed
	for i := range w.states {
		w.states[i].misfits = 0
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

// row adds that of the element which w.rows has come to.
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

// addCell adds a column's cell in the cheapest way that serves: from the cache,
// straight into the row, or by gathering its values first.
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

// fillCell gathers a column's values; if it is known to have just one, that is given.
// It reports whether another row with the same scope may have others.
func (w *Writer) fillCell(c *column, scope interpret.Trail, only *schema.Value) (dependsOnRow bool, err error) {
	w.cell.reset()
	if c.origin != nil {
		w.origin(c)
		return false, nil
	}
	if only != nil {
		misfit, err := w.cell.add(only, c.format)
		if misfit == nil {
			return false, err
		}
		w.cell.reset() // the warning needs the value's place, which only a walk has
	}
	err = w.cells.Walk(c.path, w.rows.Trail, len(scope), w.visitValue)
	return w.cells.DependsOnGuide, err
}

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

func (w *Writer) origin(c *column) {
	if c.origin.needsCapture && w.message.Packet == nil {
		w.warn(interpret.Notice("the field " + c.name + " stays empty, as only a capture has it"))
		return
	}
	w.cell.text = c.appendOrigin(w.cell.text, w.message)
	w.cell.values = 1
	w.cell.isNumber = c.origin.isNumber
}

// value adds to the cell one that w.cells has come to.
func (w *Writer) value(v *schema.Value) error {
	const mostListed = 10 // for one column of one message
	c, state := &w.table.columns[w.column], &w.states[w.column]
	misfit, err := w.cell.add(v, c.format)
	if misfit == nil {
		return err
	}
	state.misfits++
	switch {
	case state.misfits <= mostListed:
		w.warn(fmt.Errorf("the field %s has %v as it is, and not as %s: %w", c.name, w.cells.Trail, c.format.name, misfit))
	case state.misfits == mostListed+1:
		w.warn(fmt.Errorf("the field %s has more such values, which are not listed", c.name))
	}
	return err
}
