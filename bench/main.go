// Bench measures busyhour's ASN.1 codecs, and prints the tables of docs/performance.md:
//
//	go run -C bench .                      everything
//	go run -C bench . -only ngap -each     one protocol against its rivals, message by message
//	go run -C bench . -only cores,linear   throughput over cores, and ten times the input
//	go run -C bench . -only scanner        a message's procedure and ids, against decoding it
//	go run -C bench . -only json,capture   JSON from generated code, and from asn1 decode
//	go run -C bench . -only trace          the command trace, against tshark
//
// It is a module of its own, so that the rival codecs are not dependencies of busyhour.
//
// # How a run works
//
// A run has parts: a comparison for each protocol (compare.go), and the others that
// main.go lists. All parts are built first, and only then measured. Building generates
// code from the corpus's specifications into internal/generated, which git ignores.
//
// Each codec, ours or a rival, is a separate program (codecs.go, and the folder peers).
// The bench sends it messages and reads back a time and the encoded result (process.go),
// in the protocol that package peer describes. The codecs take turns at short samples
// (turns.go), so that a change in the machine's speed affects them all alike.
//
// The results are printed as Markdown (compare_report.go and report.go).
//
// The folders gnet, h248, http and ngap are separate commands, which compare our servers
// and loads with other people's.
package main

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"
)

// The parts of a run, other than a comparison for each protocol.
const (
	partCores   = "cores"
	partLinear  = "linear"
	partScanner = "scanner"
	partJSON    = "json"
	partCapture = "capture"
	partTrace   = "trace"
)

var (
	only = names{known: append(protocolNames(), partScanner, partJSON, partCapture, partTrace, partCores, partLinear)}
	skip = names{known: codecNames}

	each      = flag.Bool("each", false, "print every message's times too")
	buildOnly = flag.Bool("build", false, "build what the run needs, and measure nothing")
	rounds    = flag.Int("rounds", 0, "take `N` samples of each (default 3, and up to 15 where messages are few)")
	length    = flag.Duration("sample", 3*time.Millisecond, "the least length of a sample")
	coresOn   = flag.String("cores-on", "ngap", "the `protocol` whose messages the part cores takes")
	scale     = flag.Float64("scale", 1, "multiply the sizes of the parts linear, capture and trace by `N`")
	profile   = flag.String("cpuprofile", "", "write a profile of the generated code of one protocol to this `file`")
)

func main() {
	flag.Var(&only, "only", "run just these `parts`: "+strings.Join(only.known, ","))
	flag.Var(&skip, "skip", "leave out these `codecs`: "+strings.Join(skip.known, ","))
	flag.Parse()
	if len(only.given) == 0 {
		only.given = only.known
	}
	if problem := checkUsage(); problem != "" {
		fmt.Fprintln(os.Stderr, problem)
		os.Exit(2)
	}
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// checkUsage returns what is wrong with the flags, or "".
func checkUsage() string {
	switch {
	case flag.NArg() > 0:
		return fmt.Sprintf("unexpected %q; name parts with -only", flag.Arg(0))
	case !slices.Contains(protocolNames(), *coresOn):
		return "-cores-on must be one of " + strings.Join(protocolNames(), ", ")
	case *profile != "" && (len(only.given) != 1 || !slices.Contains(protocolNames(), only.given[0])):
		return "-cpuprofile needs -only with one protocol"
	case *rounds < 0 || *length <= 0 || *scale <= 0:
		return "-rounds, -sample and -scale must be positive"
	}
	return ""
}

// A part has been built, and is ready to measure.
type part interface{ measure(*report) error }

// run builds everything before it measures anything.
func run() error {
	var parts []part
	for _, name := range only.given {
		progress("building %s", name)
		p, err := buildPart(name)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		parts = append(parts, p)
	}
	if *buildOnly {
		return nil
	}
	var r report
	defer r.print(os.Stdout) // what was measured before an error is still valid
	for i, p := range parts {
		progress("measuring %s", only.given[i])
		if err := p.measure(&r); err != nil {
			return fmt.Errorf("%s: %w", only.given[i], err)
		}
	}
	return nil
}

func buildPart(name string) (part, error) {
	switch name {
	case partScanner:
		return buildScanning()
	case partJSON:
		return buildJSONWriting()
	case partCapture:
		return buildCaptureDecoding()
	case partTrace:
		return buildTracing()
	case partCores:
		return buildCores(protocolNamed(*coresOn))
	case partLinear:
		return buildLinearity()
	}
	return buildComparison(protocolNamed(name))
}

func progress(format string, args ...any) { fmt.Fprintf(os.Stderr, format+"\n", args...) }

// names is the value of a flag that picks names from a list, separated by commas.
type names struct{ known, given []string }

func (n *names) String() string { return strings.Join(n.given, ",") }

func (n *names) Set(list string) error {
	for name := range strings.SplitSeq(list, ",") {
		if !slices.Contains(n.known, name) {
			return fmt.Errorf("%q is none of %s", name, strings.Join(n.known, ", "))
		}
		if !n.has(name) {
			n.given = append(n.given, name)
		}
	}
	return nil
}

func (n *names) has(name string) bool { return slices.Contains(n.given, name) }
