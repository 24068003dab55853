package suite

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/busyhour/busyhour/internal/measure"
)

// shellOperators are refused as unquoted words, since the user must have expected a shell.
var shellOperators = []string{"|", "||", "&", "&&", ";", "<", ">", ">>", "2>", "2>&1"}

// splitWords splits a command at spaces. Quotes hold a word together. A backslash escapes only
// a quote or a space, so that Windows paths stay whole.
func splitWords(command string) ([]string, error) {
	var (
		words  []string
		word   []rune
		quote  rune // the quote that is open, or 0
		inWord bool // a word has begun, even if it is still empty
		quoted bool // some of the word was quoted or escaped
	)
	text := []rune(command + " ") // the space ends the last word
	for i := 0; i < len(text); i++ {
		c := text[i]
		switch {
		case c == '\\' && i+2 < len(text) && isEscapable(text[i+1], quote):
			i++
			word = append(word, text[i])
			inWord, quoted = true, true
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
			inWord, quoted = true, true
		case quote != 0 || !unicode.IsSpace(c):
			word = append(word, c)
			inWord = true
		case inWord:
			if !quoted && slices.Contains(shellOperators, string(word)) {
				return nil, fmt.Errorf("a command runs without a shell, so %s would be an argument; quote it, or use sh -c '...'",
					string(word))
			}
			words = append(words, string(word))
			word = nil
			inWord, quoted = false, false
		}
	}

	if quote != 0 {
		return nil, fmt.Errorf("the command opens a %c and does not close it", quote)
	}
	if len(words) == 0 {
		return nil, errors.New("the command is empty")
	}
	return words, nil
}

// isEscapable reports whether a backslash escapes c. Quote is the quote that is open, or 0.
func isEscapable(c, quote rune) bool {
	if quote == 0 {
		return c == '"' || c == '\'' || c == ' '
	}
	return quote == '"' && c == '"'
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./{}-]+$`)

// String gives the command line, quoted as a shell would need it.
func (p Process) String() string {
	quote := func(word string) string {
		if plainWord.MatchString(word) {
			return word
		}
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	var words []string
	for _, word := range p.Run {
		words = append(words, quote(word))
	}
	return strings.Join(words, " ")
}

// Describe is like String, but adds the prepare command and the number of warm-up runs.
func (p Process) Describe() string {
	text := p.String()
	if p.Prepare != nil {
		text += fmt.Sprintf("  (prepare: %s)", p.Prepare)
	}
	if p.Warmups > 0 {
		text += fmt.Sprintf("  (warm-up runs: %d)", p.Warmups)
	}
	return text
}

const namePattern = `[\pL_][\pL\d_-]*`

var (
	validName = regexp.MustCompile(`^` + namePattern + `$`)
	// Braces around anything but a name, as in JSON, are ordinary characters.
	placeholder = regexp.MustCompile(`\{\{` + namePattern + `\}\}|\$?\{` + namePattern + `\}`)
)

// substitute replaces each {name} in text, in one pass, so that a value is never
// read as a placeholder itself. {{name}} gives {name}, and a ${name} that is not
// ours is left for a shell. It also returns the names that it had no value for.
func substitute(text string, values measure.Params) (result string, unknown []string) {
	result = placeholder.ReplaceAllStringFunc(text, func(match string) string {
		if strings.HasPrefix(match, "{{") {
			return match[1 : len(match)-1]
		}
		dollar, name, _ := strings.Cut(strings.TrimSuffix(match, "}"), "{")
		if value, ok := values.Get(name); ok {
			return dollar + value
		}
		if dollar == "" {
			unknown = append(unknown, name)
		}
		return match
	})
	return result, unknown
}

// With returns the process with its placeholders filled in.
func (p Process) With(values measure.Params) Process {
	fill := func(texts []string) []string {
		filled := make([]string, len(texts))
		for i, text := range texts {
			filled[i], _ = substitute(text, values)
		}
		return filled
	}
	p.Run, p.Env = fill(p.Run), fill(p.Env)
	p.Cores, _ = substitute(p.Cores, values)
	if p.Prepare != nil {
		prepare := p.Prepare.With(values)
		p.Prepare = &prepare
	}
	return p
}
