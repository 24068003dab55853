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

// traceFlags are the flags of `trace`.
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
		Long: `Print a line for each message in the captures: its frame and time, the nodes, the UE,
the message's name, what it carries, and any cause. A faulty message is read as far as it
can be.

A UE is followed through its ids in NGAP, S1AP and F1AP. It is named by its IMSI or SUCI
if that was sent, and otherwise as ue-1, ue-2 and so on. NAS messages are named unless
they are ciphered. To see RRC and NAS inside F1AP, also give the NR RRC specification.

With --procedures, each request is paired with its outcome. For each procedure it prints
the count, the failures by cause, the requests that were never answered, and the latency.

Several files are merged by time. With no FILE, standard input is read.`,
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
	flags.StringVar(&f.result.out, "out", "",
		"add the procedures to this result `folder`, and draw its report; implies --procedures")
	flags.IntVar(&f.maxUEs, "max-ues", trace.DefaultMaxUEs, "follow up to `N` UEs at once")
	setGroup(cmd, outputGroup, "json", "out")
	setGroup(cmd, limitGroup, "max-ues")
	return cmd
}

func (f *traceFlags) run(cmd *cobra.Command, files []string) error {
	if os.Getenv("GOGC") == "" {
		// Most of the heap is the specification and the UEs, so a collection finds little to free.
		debug.SetGCPercent(400)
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

// limitHeap sets the memory limit of the runtime to the live heap plus more bytes.
func limitHeap(more int64) {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	debug.SetMemoryLimit(int64(stats.HeapAlloc) + more)
}

// countProcedures traces the files, and prints and saves the figures of each procedure.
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

// Warning and BadInput make their text safe for a terminal, since it may quote a message.
func (o *traceOutput) Warning(err error)  { o.warn(errors.New(report.Printable(err.Error()))) }
func (o *traceOutput) BadInput(err error) { o.report(errors.New(report.Printable(err.Error()))) }
