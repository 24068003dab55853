package extract

import (
	"html"
	"strings"
)

// wordText returns the text of a WordprocessingML body (ECMA-376 part 1, 17.3)
// as it reads with tracked changes accepted. A paragraph ends in "\n", and a
// line break within one is "\v".
//
// It looks only at tag names, which makes it ten times as fast as encoding/xml
// on the 24 MB of an RRC specification.
func wordText(xml string) string {
	var (
		out          strings.Builder
		prefix       string // of the main namespace, taken from the root element
		skipped      int    // depth in elements whose content is not text
		inProperties bool   // within a paragraph's properties, <w:pPr>
		joinsNext    bool   // the end of this paragraph is a tracked deletion
	)
	for {
		var t tag
		t, xml = nextTag(xml)
		if t.name == "" {
			return out.String()
		}
		if p, isRoot := strings.CutSuffix(t.name, "document"); isRoot && out.Len() == 0 {
			prefix = p
		}
		name, isMain := strings.CutPrefix(t.name, prefix)
		switch {
		case strings.HasSuffix(t.name, ":Fallback"): // repeats a text box for older readers
			skipped += t.nesting()
		case !isMain: // of another namespace, such as a drawing's
		case name == "del" || name == "moveFrom": // tracked as deleted
			skipped += t.nesting()
			joinsNext = joinsNext || inProperties
		case name == "pPrChange": // the properties before a tracked change
			skipped += t.nesting()
		case skipped > 0:
		case name == "pPr":
			inProperties = t.nesting() > 0
		case name == "p" && t.closes:
			if !joinsNext {
				out.WriteByte('\n')
			}
			joinsNext = false
		case inProperties || !t.opens: // among properties, <w:tab> defines a tab stop and is not text
		case name == "t" && !t.closes:
			text, _, _ := strings.Cut(xml, "<")
			out.WriteString(strings.ReplaceAll(html.UnescapeString(text), "\n", " "))
		case name == "tab" || name == "ptab":
			out.WriteByte('\t')
		case name == "br" || name == "cr":
			out.WriteByte(lineBreak)
		case name == "noBreakHyphen":
			out.WriteByte('-')
		}
	}
}

// A tag opens an element, closes one, or does both.
type tag struct {
	name          string
	opens, closes bool
}

// nesting returns by how much the tag changes the depth of elements.
func (t tag) nesting() int {
	switch {
	case !t.closes:
		return 1
	case !t.opens:
		return -1
	}
	return 0
}

// nextTag returns the first tag of xml and what follows it. The name is empty
// if there is none.
func nextTag(xml string) (t tag, rest string) {
	_, xml, _ = strings.Cut(xml, "<")
	inner, rest, ok := strings.Cut(xml, ">")
	if !ok {
		return tag{}, ""
	}
	inner, isEnd := strings.CutPrefix(inner, "/")
	inner, isEmpty := strings.CutSuffix(inner, "/")
	end := 0
	for end < len(inner) && inner[end] > ' ' {
		end++
	}
	return tag{name: inner[:end], opens: !isEnd, closes: isEnd || isEmpty}, rest
}
