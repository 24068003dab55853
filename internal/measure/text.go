package measure

import (
	"bufio"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Text reads r as UTF-8 without a byte order mark, whether it was saved so or
// as UTF-16, as PowerShell's redirection and Notepad save it.
func Text(r io.Reader) io.Reader {
	in := bufio.NewReader(r)
	var decoder transform.Transformer = transform.Nop
	// Our files start with an ASCII character, so a zero beside it is UTF-16.
	if head, _ := in.Peek(2); len(head) == 2 && head[1] == 0 {
		decoder = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder()
	} else if len(head) == 2 && head[0] == 0 {
		decoder = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewDecoder()
	}
	return transform.NewReader(in, unicode.BOMOverride(decoder))
}
