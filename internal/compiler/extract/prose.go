package extract

import (
	"regexp"
	"strings"
)

var (
	clauseHeading = regexp.MustCompile(`^(\d+|[A-Z])(\.\d+[a-zA-Z]*)+\.?[\s\pZ]+\d?\pL`)
	otherHeading  = regexp.MustCompile("^(\\d+\\.?[\\s\\pZ]+[A-Z]+[a-z.]|(Annex|Appendix)[\\s\\pZ]+[A-Z0-9]+\\b|" +
		"(Table|Figure)[\\s\\pZ]+[A-Z]?[.\\d]|NOTE[\\s\\pZ\\d]*:|#+ |```|<CODE )")
)

// isClauseHeading tells a line such as "9.4.5 Information Element Definitions".
func isClauseHeading(s string) bool {
	return len(s) > 3 && (isDigit(s[0]) || s[1] == '.') && !strings.Contains(s, "::=") && clauseHeading.MatchString(s)
}

func isHeading(s string) bool {
	return isClauseHeading(s) || otherHeading.MatchString(s) && !strings.Contains(s, "::=")
}

var functionWords = func() map[string]bool {
	set := map[string]bool{}
	for _, word := range strings.Fields("a an and are as be by can for from has if in is it may must " +
		"not of on or shall should that the this to used when which with") {
		set[word] = true
	}
	return set
}()

// isWordy reports whether code has a run of three words in lower case, one of
// them a word that holds English together. ASN.1 has such runs only in object
// identifiers, and those are made of nouns.
func isWordy(code string) bool {
	run, hasFunctionWord := 0, false
	for word := range strings.FieldsSeq(code) {
		if !isLower(word[0]) {
			run, hasFunctionWord = 0, false
			continue
		}
		run++
		hasFunctionWord = hasFunctionWord || functionWords[word]
		if run >= 3 && hasFunctionWord {
			return true
		}
		if !isAlnum(word[len(word)-1]) {
			run, hasFunctionWord = 0, false
		}
	}
	return false
}

func hasSyntax(code string) bool {
	return strings.Contains(code, "::=") || strings.ContainsAny(code, "{}")
}

// isSentence reports whether trimmed code reads as English rather than ASN.1.
func isSentence(code string) bool {
	if before, _, found := strings.Cut(code, "::="); found {
		return isWordy(before)
	}
	if i := strings.IndexAny(code, "{}"); i >= 0 {
		return isWordy(code[:i])
	}
	return isWordy(code) || endsSentence(code)
}

// endsSentence tells a full stop or a colon after a few words.
func endsSentence(code string) bool {
	body, isStop := strings.CutSuffix(code, ".")
	if !isStop {
		body = strings.TrimSuffix(code, ":")
	}
	return body != code && body != "" && isUpper(body[0]) && !strings.HasSuffix(body, ".") &&
		strings.Count(body, " ") >= 2
}

// caption is a few words that end in lower case, as at the head of a table.
// Keywords are left out, since a value's name may follow one.
var caption = regexp.MustCompile(`^([\w-]*[a-z][\w-]*|[\w-]+ +[a-z]+)( +[\w-]+)* +[a-z]+$`)

// isCaption is for the lines between statements only.
func isCaption(code string) bool { return isLower(code[len(code)-1]) && caption.MatchString(code) }

var (
	statementKeyword = regexp.MustCompile(`^(END$|END\s+\S+\s+DEFINITIONS|IMPORTS\b|EXPORTS\b|BEGIN$)`)
	assignmentHead   = regexp.MustCompile(`^[A-Za-z][\w-]*(\s+[A-Z][\w.&-]*){0,3}$`)
)

// startsStatement reports whether trimmed code takes up ASN.1 again after
// prose. rest is the text after it, since "::=" may come on the next line.
func startsStatement(code string, rest cursor) bool {
	if statementKeyword.MatchString(code) {
		return true
	}
	if hasSyntax(code) {
		return !isSentence(code) && (strings.Contains(code, "::=") || strings.Count(code, "{") != strings.Count(code, "}") ||
			strings.HasPrefix(nextCode(rest), "::="))
	}
	if !assignmentHead.MatchString(code) {
		return false
	}
	next := nextCode(rest)
	isValueName := isLower(code[0]) && !strings.ContainsAny(code, " \t")
	return strings.HasPrefix(next, "::=") || strings.HasPrefix(next, "{") ||
		isValueName && strings.HasPrefix(next, "OBJECT IDENTIFIER")
}

// nextCode returns the next code at c, trimmed, if it comes within a page break.
func nextCode(c cursor) string {
	const pageBreakLines = 32
	for i := 0; i < pageBreakLines && !c.done(); i++ {
		if l := c.next(); !l.furniture {
			if code, _ := new(lexer).scan(l); !isBlank(code) {
				return strings.TrimSpace(code)
			}
		}
	}
	return ""
}
