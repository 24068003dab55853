package table

import (
	"bytes"
	"encoding/hex"
	"strconv"

	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/csvtable"
	"github.com/busyhour/busyhour/internal/interpret"
	"github.com/busyhour/busyhour/internal/valuepath"
)

// valueSeparator stands between the values of a path that has several. No spreadsheet splits cells at it.
const valueSeparator = '|'

// A cell gathers the text of the values that a column's path leads to.
type cell struct {
	text     []byte
	values   int
	isNumber bool // whether the text is meant as one
	isSafe   bool // whether the text is known to need neither quotes nor an apostrophe

	limit    int
	tooLarge error               // for text beyond the limit
	streamed *interpret.Streamed // or nil

	octets []byte // of the value at hand
	json   []byte // where a streamed message gathers its JSON
}

func (c *cell) reset() {
	c.text = c.text[:0]
	c.values = 0
	c.isNumber = false
	c.isSafe = false
}

// Write adds a part of a value's JSON.
func (c *cell) Write(text []byte) (int, error) {
	c.text = append(c.text, text...)
	return len(text), c.checkSize()
}

func (c *cell) checkSize() error {
	if len(c.text) > c.limit {
		return c.tooLarge
	}
	return nil
}

// add adds a value in a format, which may be nil. A value that does not fit
// the format is added as it is, and misfit says why.
func (c *cell) add(v *schema.Value, f *format) (misfit, err error) {
	if c.values > 0 {
		c.text = append(c.text, valueSeparator)
	}
	c.values++
	c.isSafe = false
	switch {
	case f == nil:
		err = c.addPlain(v)
	case f.append == nil:
		err = c.addJSON(v)
	default:
		misfit, err = c.addFormatted(v, f)
	}
	if err != nil {
		return nil, err
	}
	return misfit, c.checkSize()
}

func (c *cell) addFormatted(v *schema.Value, f *format) (misfit, err error) {
	if inner := interpret.Contained(v); inner != nil && f.takes == nil {
		v = inner
	}
	for f.takes != nil && v.Type.Kind == schema.Choice && v.Items() != nil && v.Items()[0].Present() {
		v = valuepath.Held(&v.Items()[0])
	}
	if f.takes != nil && !f.takes(v.Type) {
		return kindError(v.Type.Kind), c.addPlain(v)
	}

	c.octets = append(c.octets[:0], v.Data()...)
	text, misfit := f.append(c.text, v, c.octets)
	switch {
	case misfit == nil:
		c.text = text
		c.isNumber = f.name == "number"
		c.isSafe = f.isSafe && c.values == 1
	case isString(v.Type) && v.Type.Kind != schema.Text:
		// Without the prefix, hex could pass for the digits that were asked for.
		c.text = append(c.text, "0x"...)
		c.text = hex.AppendEncode(c.text, c.octets)
	default:
		err = c.addPlain(v)
	}
	return misfit, err
}

// appendSimple appends v as CSV, without gathering it first, if it is a number or a few
// octets whose text needs no guard. Otherwise it reports false, and what it appended is to be dropped.
func (c *cell) appendSimple(line []byte, v *schema.Value, f *format) (_ []byte, isSimple bool) {
	const mostOctets = 64
	if f == nil {
		number, isSmall := v.SmallInt()
		if v.Type.Kind != schema.Integer || !isSmall {
			return line, false
		}
		return strconv.AppendInt(line, number, 10), true
	}
	data := v.Data()
	if !isOctets(v.Type) || f.takes == nil || len(data) > mostOctets || !f.isSafe && !f.mayBeTelephone {
		return line, false
	}
	start := len(line)
	c.octets = append(c.octets[:0], data...)
	line, misfit := f.append(line, v, c.octets)
	return line, misfit == nil && (f.isSafe || isTelephone(line[start:]) || isDigits(line[start:]))
}

// A kindError is about a value of a kind that a format is not for.
type kindError schema.Kind

func (e kindError) Error() string { return "it is " + schema.Kind(e).String() }

// addPlain adds a value as JSON has it, but a string without its quotes.
func (c *cell) addPlain(v *schema.Value) error {
	if inner := interpret.Contained(v); inner != nil {
		return c.addPlain(inner)
	}
	t := v.Type
	c.isNumber = t.Kind == schema.Integer || t.Kind == schema.Real
	number, isSmall := v.SmallInt()
	switch {
	case t.Kind == schema.Integer && isSmall:
		c.text = strconv.AppendInt(c.text, number, 10)
		c.isSafe = c.values == 1
	case t.Kind == schema.Enumerated && t.Enum.Knows(v.N()):
		c.text = append(c.text, t.Enum.Name(v.N())...)
	case t.Kind == schema.Text && isPrintable(v.Data()), t.Kind == schema.OID, t.Kind == schema.RelativeOID:
		c.text = append(c.text, v.Data()...)
	case t.Kind == schema.Text:
		c.text = strconv.AppendQuote(c.text, v.Data())
	case t.IsHexInJSON(), t.Kind == schema.BitString && (v.N()%8 == 0 || t.BitsInJSON() >= 0):
		c.octets = append(c.octets[:0], v.Data()...)
		c.text = hex.AppendEncode(c.text, c.octets)
	default:
		return c.addJSON(v)
	}
	return nil
}

func (c *cell) addJSON(v *schema.Value) (err error) {
	if c.streamed == nil {
		c.text, err = interpret.AppendJSON(c.text, v)
		return err
	}
	if c.json == nil {
		c.json = make([]byte, 0, 64<<10)
	}
	return c.streamed.WritePart(c, c.json, v)
}

// appendTo appends the cell as CSV.
func (c *cell) appendTo(line []byte, f *format, forSpreadsheet bool) []byte {
	if forSpreadsheet && !c.isNumber && mayPassForNumber(c.text) {
		line = append(line, `"=""`...)
		line = append(line, c.text...)
		return append(line, `"""`...)
	}
	// A telephone number keeps its plus sign. Before mere digits that computes nothing.
	if c.isSafe || f != nil && f.mayBeTelephone && isTelephone(c.text) {
		return append(line, c.text...)
	}
	return csvtable.AppendCell(line, c.text)
}

// isTelephone reports whether text is a plus sign and digits.
func isTelephone(text []byte) bool {
	return len(text) > 1 && text[0] == '+' && isDigits(text[1:])
}

func isDigits(text []byte) bool {
	for _, c := range text {
		if c < '0' || c > '9' {
			return false
		}
	}
	return true
}

// mayPassForNumber reports whether a spreadsheet may read text as a number or a
// date. Such text has nothing that could end a string in a formula.
func mayPassForNumber(text []byte) bool {
	const longestInFormula = 255
	return len(text) > 0 && len(text) <= longestInFormula && len(bytes.Trim(text, "0123456789eE+-.:/")) == 0
}
