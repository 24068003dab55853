//go:build docs && unix

package manual

import "regexp"

// programs are what a command may begin with.
var programs = []string{
	"busyhour", "go", "git", "bash", "cd", "mkdir", "export", "echo", "cat", "jq", "kill", "sleep", "wait",
	"pdu", "internal/release/freeze",
}

// belongings are the files that the pages expect their reader to have.
const belongings = `
ln -s "$CORPUS/asn1/specs" specs
ln -s "$CORPUS/asn1/documents/38331-g50.docx" .
ln -s "$CORPUS/asn1/captures/ngap-free5gc.pcap" trace.pcap
ln -sf "$CORPUS/field/captures/f1ap-rrc.pcap" f1ap.pcap
ln -s "$CORPUS/field/captures/ngap-rejects.pcapng" n2.pcapng
ln -s "$CORPUS/megaco/captures/sctp-megaco.pcap" h248.pcap
printf "$(head -1 "$CORPUS/asn1/vectors/tap3.jsonl" | grep -o '"hex":"[^"]*' | cut -c8- | sed 's/../\\x&/g')" >CDAAABBB00001
`

// A substitution is what runs in place of a command that would take minutes, or needs what a test lacks.
type substitution struct{ command, instead string }

// standIns are tried in order, and the first that matches applies. $0 is what it matched.
var standIns = []substitution{
	// CI runs these whole, in steps of their own.
	{`^go test (\./\.\.\.|\./internal/release)$`, `go list $1`},
	{`^go test -exec "go tool guest" (\S+)$`, `go list $1`},
	{`^go test (-tags otp )?(\./megaco/endpoint|\./internal/callflow)$`, `go list $2`},
	{`^go run \./examples/gateway .*`, `$0 -h`}, // it serves until it is interrupted
	{`^go test -C interop .*`, `go list -C interop`},
	{`^(internal/release/(apidiff|ngap)|\.ci/run)$`, `bash -n $0`},

	// Whole suites are listed or cut to one benchmark, and short measurements are made once.
	{`^(go run ./cmd/)?busyhour run( suite\.yaml --out \S+)?$`, `$0 --only spawn --repeat 1`},
	{`^busyhour run examples/\S+`, `$0 --repeat 1`},
	{`^busyhour run (.*--(only|full).*|suite\.yaml$)`, `$0 --dry-run`},
	{`^busyhour tcp sweep$`, `$0 --conns 100,200 --repeat 1`},
	{`^busyhour tune$`, `$0 --repeat 1 --duration 100ms --warmup 20ms`},
	{`^busyhour megaco (bench|mstone)\b.*`, `$0 --duration 10ms`},

	// A gate takes as long as the machine's noise makes it, and may be unable to judge.
	{`^busyhour run .* --fail-over .*`, `$0 --dry-run`},
	{`^go test -tags slow -v -run Simulated (\S+)$`, `go list $1`},

	// The comparisons take minutes, and CI runs them briefly. Here their flags are checked.
	{`^go run -C bench\S* .*`, `$0 -h`},

	// There is no cluster, so a command for one prints its manifests, and its service is on loopback.
	{`^(busyhour .*?https?://)[\w.-]+(.* --on kubernetes .*)`, `${1}127.0.0.1$2 --dry-run`},
	{`^busyhour .* --on kubernetes .*`, `$0 --dry-run`},

	// On a noisy machine, a search for capacity may be unable to confirm its result. But some rate must hold.
	{`^busyhour .* --capacity .*`, `$0 2>search.log || grep 'a second: held' search.log`},

	// There is no screen.
	{`&& wireshark `, `&& tshark -r `},
}

func (s substitution) pattern() *regexp.Regexp { return regexp.MustCompile("(?s)" + s.command) }

func standIn(command string) string {
	for _, s := range standIns {
		if s.pattern().MatchString(command) {
			return s.pattern().ReplaceAllString(command, s.instead)
		}
	}
	return command
}
