package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/lab/report"
	"github.com/busyhour/busyhour/internal/trace"
	"github.com/busyhour/busyhour/internal/transcode"
)

type traceFlags struct {
	specFlags
	result     resultFlags
	ue         string
	maxUEs     int
	procedures bool
}

func traceCommand() *cobra.Command {
	var f traceFlags
	cmd := &cobra.Command{
		Use:   "trace --spec SPEC... [--ue ID] [--procedures] [--json] FILE...",
		Short: "Follow UEs and procedures through captures",
		Long: `Trace prints a line for each message of some captures: its frame and time, the nodes,
the UE, the message's name, what it carries, and any cause. It reads past senders' faults.

It follows a UE through the ids of NGAP, S1AP and F1AP, and names it by its IMSI or SUCI
where that was sent, or else as ue-1, ue-2 and so on. It names NAS messages unless they
are ciphered. To see RRC and NAS in F1AP, give NR RRC's specification too.

With --procedures it pairs requests with their outcomes, and prints for each procedure
the count, the failures by cause, those never answered, and the latency.

Several files are merged by time. No FILE means standard input.`,
		Example: `  busyhour trace --spec specs/ngap n2.pcap
  busyhour trace --spec specs/ngap --ue 001010000000001 n2.pcap
  busyhour trace --spec specs/ngap --procedures --out results/monday n2.pcap
  busyhour trace --spec specs/ngap --spec specs/f1ap --spec specs/nr-rrc n2.pcap f1.pcap`,
		RunE: func(cmd *cobra.Command, files []string) error {
			if f.maxUEs < 1 {
				return usagef("--max-ues must be at least 1")
			}
			if cmd.Flags().Changed("ue") && f.ue == "" {
				return usagef("--ue needs an IMSI, a SUCI, or a name from the trace such as ue-3")
			}
			return f.run(cmd, files)
		},
	}
	f.addCodingTo(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.ue, "ue", "", "follow only the UE with this `ID`: an IMSI, a SUCI, or a name such as ue-3")
	flags.BoolVar(&f.procedures, "procedures", false, "print each procedure's outcomes and latency, in place of the messages")
	flags.BoolVar(&f.result.json, "json", false, "print a line of JSON for each message, or a result record for each procedure")
	flags.StringVar(&f.result.out, "out", "", "add the procedures to this result `folder`, and draw its report; implies --procedures")
	flags.IntVar(&f.maxUEs, "max-ues", trace.DefaultMaxUEs, "follow up to `N` UEs at once")
	return cmd
}

func (f *traceFlags) run(cmd *cobra.Command, files []string) error {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400) // a collection finds little to free, here and in the trace
	}
	specs, t, err := f.load()
	if err != nil {
		return err
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		limitHeap(trace.MemoryFor(f.maxUEs))
	}

	options := trace.Options{Specs: specs, Type: t, Rule: f.rule.Rule, Limits: f.limits, UE: f.ue, MaxUEs: f.maxUEs}
	out := &traceOutput{messageOutput: newMessageOutput()}
	switch {
	case f.procedures || f.result.out != "":
		err = f.countProcedures(cmd, files, options, out)
	case f.result.json:
		out.appendLine = (*trace.Message).AppendJSON
		err = trace.Run(context.Background(), files, options, out)
	default:
		out.appendLine = (*trace.Message).AppendText
		err = trace.Run(context.Background(), files, options, out)
	}
	if errors.Is(err, transcode.ErrNoRule) {
		err = errNoRule
	}
	return out.close(err)
}

// limitHeap has the collector keep memory within so many bytes more than is in use now.
func limitHeap(more int64) {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	debug.SetMemoryLimit(int64(stats.HeapAlloc) + more)
}

func (f *traceFlags) countProcedures(cmd *cobra.Command, files []string, options trace.Options, out *traceOutput) error {
	results, err := f.result.open()
	if err != nil {
		return err
	}
	defer results.Close()

	// Ctrl-C is how a live capture ends, and the table is still wanted.
	ctx, stop := untilInterrupted(cmd)
	defer stop()
	options.Procedures = &trace.Procedures{Ladders: f.result.out != ""}
	traceErr := trace.Run(ctx, files, options, out)
	if ctx.Err() != nil {
		traceErr = errors.New("interrupted: the figures are only of what had been read")
	}
	records := options.Procedures.Records(files, f.ue)
	if len(records) == 0 {
		if traceErr == nil && !out.failed {
			return errors.New("no procedure in the capture has a request and an outcome; leave out --procedures to see its messages")
		}
		return traceErr
	}

	for i := range records {
		records[i].Complete(results.Run, nil) // this machine is not the one that was measured
	}
	err = results.AddRepeats(records...)
	if !f.result.json {
		fmt.Fprint(stdout, report.Procedures(records))
	}
	return errors.Join(traceErr, err, saveReport(results.Results()))
}

// A traceOutput is the command's [trace.Output].
type traceOutput struct {
	*messageOutput
	appendLine func(*trace.Message, []byte) []byte // nil if messages are not printed
}

func (o *traceOutput) Message(m *trace.Message) error {
	if o.appendLine == nil {
		return nil
	}
	return o.line(o.appendLine(m, o.AvailableBuffer()))
}

// A warning may quote text from the wire.
func (o *traceOutput) Warning(err error)  { o.warn(errors.New(report.Printable(err.Error()))) }
func (o *traceOutput) BadInput(err error) { o.report(errors.New(report.Printable(err.Error()))) }
