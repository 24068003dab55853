package tune

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/busyhour/busyhour/internal/measure"
	"github.com/busyhour/busyhour/internal/size"
)

// A Setting holds values for the runtime's environment variables. An empty one is not set.
type Setting struct{ GOGC, GOMEMLIMIT, GOMAXPROCS string }

// Baseline is Go's default, which every other setting is compared with.
var Baseline = Setting{GOGC: "100"}

// unset is a record's value for a variable that its setting leaves alone and another setting of the run sets.
const unset = "default"

var variables = []string{"GOGC", "GOMEMLIMIT", "GOMAXPROCS"}

func (s Setting) values() []string { return []string{s.GOGC, s.GOMEMLIMIT, s.GOMAXPROCS} }

// env returns the setting as NAME=VALUE pairs.
func (s Setting) env() []string {
	var env []string
	for i, value := range s.values() {
		if value != "" {
			env = append(env, variables[i]+"="+value)
		}
	}
	return env
}

// String returns the setting as one would type it before a command.
func (s Setting) String() string { return strings.Join(s.env(), " ") }

// Unbounded reports whether the setting turns collection off altogether, so that memory grows without limit.
func (s Setting) Unbounded() bool {
	return s.GOGC == "off" && (s.GOMEMLIMIT == "" || s.GOMEMLIMIT == "off")
}

// params returns the setting as a record's parameters. It names every variable that any of all sets, so that all
// records of a run have the same names.
func (s Setting) params(all []Setting) (params measure.Params) {
	for i, value := range s.values() {
		if value != "" {
			params = params.With(variables[i], value)
		} else if slices.ContainsFunc(all, func(other Setting) bool { return other.values()[i] != "" }) {
			params = params.With(variables[i], unset)
		}
	}
	return params
}

// SettingOf splits a record's parameters into its setting and the rest.
func SettingOf(params measure.Params) (s Setting, rest measure.Params) {
	values := []*string{&s.GOGC, &s.GOMEMLIMIT, &s.GOMAXPROCS}
	for _, p := range params {
		if i := slices.Index(variables, p.Name); i < 0 {
			rest = append(rest, p)
		} else if p.Value != unset {
			*values[i] = p.Value
		}
	}
	return s, rest
}

// Settings returns the baseline, and then every combination of the values. It checks the values, because the
// runtime either ignores a bad one or crashes on it.
func Settings(gogc, memoryLimits, maxProcs []string) ([]Setting, error) {
	lists := [][]string{gogc, memoryLimits, maxProcs}
	for i, read := range []func(string) (string, error){readGOGC, readMemoryLimit, readMaxProcs} {
		var values []string
		for _, text := range lists[i] {
			value, err := read(strings.TrimSpace(text))
			if err != nil {
				return nil, fmt.Errorf("--%s has %q, and %w", strings.ToLower(variables[i]), text, err)
			}
			values = append(values, value)
		}
		lists[i] = values
		if values == nil {
			lists[i] = Baseline.values()[i : i+1]
		}
	}

	const maxSettings = 1000
	if n := len(lists[0]) * len(lists[1]) * len(lists[2]); n > maxSettings {
		return nil, fmt.Errorf("the values make %d settings, and may make %d", n, maxSettings)
	}
	settings := []Setting{Baseline}
	for _, procs := range lists[2] {
		for _, limit := range lists[1] {
			for _, percent := range lists[0] {
				if s := (Setting{percent, limit, procs}); !slices.Contains(settings, s) {
					settings = append(settings, s)
				}
			}
		}
	}
	return settings, nil
}

func readGOGC(text string) (string, error) {
	if strings.EqualFold(text, "off") {
		return "off", nil
	}
	return readNumber(text, 0, "a percentage, or off")
}

func readMaxProcs(text string) (string, error) { return readNumber(text, 1, "a count from 1") }

func readNumber(text string, least int64, want string) (string, error) {
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil || n < least {
		return "", fmt.Errorf("each should be %s", want)
	}
	return strconv.FormatInt(n, 10), nil
}

// runtimeSize matches the sizes that the runtime itself can read. Any other is converted to bytes.
var runtimeSize = regexp.MustCompile(`^\d+(B|[KMGT]iB)$`)

func readMemoryLimit(text string) (string, error) {
	if strings.EqualFold(text, "off") {
		return "off", nil
	}
	bytes, err := ParseSize(text)
	if runtimeSize.MatchString(text) {
		return text, err
	}
	return strconv.FormatInt(bytes, 10) + "B", err
}

// ParseSize reads an amount of memory, such as 500MB, 1.5GiB or Kubernetes's 512Mi.
func ParseSize(text string) (int64, error) {
	const least, most = 1e6, 1 << 60 // no Go program fits in less, so the user must have forgotten the unit
	bytes, err := size.Decimal.Bytes(text)
	if err != nil || bytes < least || bytes >= most {
		return 0, errors.New("should be a size of at least 1MB, such as 500MB or 2GiB")
	}
	return bytes, nil
}
