package cli

import (
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// A report is sent on, so the command line in it leaves out whatever may be a secret.

const withheld = "…"

// Flags that take text, and whose text is no secret. Any other such flag has its value withheld.
var publicTextFlags = []string{
	"active", "cacert", "cert", "context", "engine", "expect", "image", "key", "namespace", "nodelay", "on", "pcap",
	"ciphering", "dnn", "flow", "hold", "n3", "plmn", "routing-indicator", "slice", "subscribers", "suci", "tac", "transport", "imsi", "sqn",
	"pod", "container", "process", "request", "require", "resolve", "rows", "scenario", "share",
}

const secretAnnotation = "secret"

// markSecret marks flags whose values are withheld, even if another command has a public one of that name.
func markSecret(cmd *cobra.Command, names ...string) {
	for _, name := range names {
		_ = cmd.Flags().SetAnnotation(name, secretAnnotation, nil) // fails only for a flag that does not exist
	}
}

// Flags about where the result goes, which say nothing of the load.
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
			switch {
			case flag.NoOptDefVal == "":
				words = append(words, "--"+flag.Name, quoteForShell(publicValue(flag, given.Value)))
			case given.Value == flag.NoOptDefVal:
				words = append(words, "--"+flag.Name)
			default:
				words = append(words, "--"+flag.Name+"="+quoteForShell(publicValue(flag, given.Value)))
			}
		}
	})
	return strings.Join(words, " ")
}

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
