package cli

import (
	"fmt"

	"github.com/busyhour/busyhour/internal/interpret"
)

// explanationRow is the format of a row of --explain: the offset, the length, the
// bits, the indent and the field.
const explanationRow = "%7v %6v  %-19s %*s%s\n"

// explanationTitle begins a table of a message's fields.
func (o *messageOutput) explanationTitle(title string) {
	fmt.Fprintf(o, "%s\n"+explanationRow, title, "offset", "length", "bits", 0, "", "field")
}

func (o *messageOutput) explanationLine(l interpret.Line) {
	text := l.Name
	if l.Value != "" {
		text += ": " + l.Value
	}
	const maxDepthShown = 60 // or the output would grow with the square of the depth
	indent := 2 * min(l.Depth, maxDepthShown)
	fmt.Fprintf(o, explanationRow, l.Offset, l.Length, leadingBits(l), indent, "", text)
}

// leadingBits shows the bits of a short field in binary, and those of a longer one in hex.
// Of a field that does not fit in the column it shows only the start.
func leadingBits(l interpret.Line) string {
	const maxBinary, maxHex = 16, 56
	switch {
	case l.Length == 0:
		return ""
	case l.Length <= maxBinary:
		return fmt.Sprintf("%0*b", l.Length, l.Lead>>(64-l.Length))
	case l.Length <= maxHex && l.Length%4 == 0:
		return fmt.Sprintf("0x%0*x", l.Length/4, l.Lead>>(64-l.Length))
	case l.Length <= maxHex:
		return fmt.Sprintf("%0*b...", maxBinary, l.Lead>>(64-maxBinary))
	}
	return fmt.Sprintf("0x%0*x...", maxHex/4, l.Lead>>(64-maxHex))
}
