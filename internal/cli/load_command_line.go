package cli

import (
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// A report shows the command line of its load. People pass reports on, so this file
// writes that line without anything that may be a secret.

// withheld stands in for a value that may be a secret.
const withheld = "…"

// publicTextFlags are the flags whose text is never a secret. The value of any other
// text flag is withheld, so a new flag is safe by default.
var publicTextFlags = []string{
	"active", "cacert", "cert", "context", "engine", "expect", "image", "key", "namespace", "nodelay", "on", "pcap",
	"ciphering", "dnn", "flow", "hold", "n3", "plmn", "routing-indicator", "slice", "subscribers", "suci", "tac", "transport", "imsi", "sqn",
	"pod", "container", "process", "request", "require", "resolve", "rows", "scenario", "share",
}

const secretAnnotation = "secret"

// markSecret marks flags whose values are withheld, even if another command has a public one of that name.
func markSecret(cmd *cobra.Command, names ...string) {
	annotate(cmd, secretAnnotation, "", names)
}

// outputFlags only say where the result goes, so they are left out.
var outputFlags = []string{"out", "json"}

// commandLine returns a load's command as it could be typed again.
func commandLine(cmd *cobra.Command) string {
	words := strings.Fields(cmd.CommandPath())
	flags := cmd.Flags()
	for _, arg := range flags.Args() {
		words = append(words, quoteForShell(publicAddress(arg)))
	}
	flags.SortFlags = false // so that they stay in the user's order
	flags.Visit(func(flag *pflag.Flag) {
		if slices.Contains(outputFlags, flag.Name) {
			return
		}
		for _, given := range asGiven(flag) {
			value := quoteForShell(publicValue(flag, given.Value))
			switch {
			case flag.NoOptDefVal == "": // it always takes a value
				words = append(words, "--"+flag.Name, value)
			case given.Value == flag.NoOptDefVal: // as in --http2
				words = append(words, "--"+flag.Name)
			default: // as in --http2=false
				words = append(words, "--"+flag.Name+"="+value)
			}
		}
	})
	return strings.Join(words, " ")
}

// publicValue returns as much of a flag's value as is safe to show.
func publicValue(flag *pflag.Flag, value string) string {
	if _, isSecret := flag.Annotations[secretAnnotation]; isSecret {
		return withheld
	}
	if !strings.HasPrefix(flag.Value.Type(), "string") || slices.Contains(publicTextFlags, flag.Name) {
		return value
	}
	if name, _, ok := strings.Cut(value, ":"); ok && flag.Name == "header" {
		return name + ": " + withheld
	}
	return withheld
}

// publicAddress keeps the scheme, host and port of a URL. A token may be anywhere else in it, even in its path.
func publicAddress(address string) string {
	scheme := urlScheme.FindString(address)
	rest := address[len(scheme):]
	end := len(rest)
	if i := strings.IndexAny(rest, "/?#"); i >= 0 {
		end = i
	}
	host, tail := rest[:end], rest[end:]
	if strings.Contains(tail, "@") {
		return scheme + withheld // a password with a slash in it would pass for the host
	}
	if i := strings.LastIndexByte(host, '@'); i >= 0 {
		host = withheld + host[i:]
	}
	if len(tail) > 1 {
		tail = tail[:1] + withheld
	}
	return scheme + host + tail
}

var (
	urlScheme = regexp.MustCompile(`^[A-Za-z]+://`)
	plainWord = regexp.MustCompile(`^[\pL\pN_@%+=:,./…-]+$`)
)

func quoteForShell(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
