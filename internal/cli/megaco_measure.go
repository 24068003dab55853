package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/input"
	"github.com/busyhour/busyhour/internal/lab/report"
	"github.com/busyhour/busyhour/internal/measure"
	"github.com/busyhour/busyhour/internal/workload/codec"
	"github.com/busyhour/busyhour/internal/workload/peer"
	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/binary"
)

// megacoMeasureFlags are what bench and mstone share.
type megacoMeasureFlags struct {
	megacoFlags
	show      resultFlags
	duration  time.Duration
	encodings []string
	impls     []string
}

func (f *megacoMeasureFlags) addTo(cmd *cobra.Command, duration time.Duration, of, impls string) {
	cmd.Flags().DurationVar(&f.duration, "duration", duration, "how long to measure "+of)
	cmd.Flags().StringSliceVar(&f.encodings, "encoding", nil, "measure only this `ENCODING`; may be repeated")
	cmd.Flags().StringSliceVar(&f.impls, "impl", []string{"go"}, "whose codecs to measure: a `LIST` of "+impls)
	f.megacoFlags.addTo(cmd)
	f.show.addTo(cmd)
}

// sets reads the messages to measure, and encodes them.
func (f *megacoMeasureFlags) sets(files []string, native bool, impls ...string) ([]*codec.Set, error) {
	if f.duration <= 0 {
		return nil, usagef("--duration must be more than 0")
	}
	for _, impl := range f.impls {
		if !slices.Contains(impls, impl) {
			return nil, usagef("--impl %q is not one of %s", impl, strings.Join(impls, ", "))
		}
	}
	out := newMessageOutput()
	source, err := f.source(out)
	if err != nil {
		return nil, err
	}
	var samples []codec.Sample
	source.Found = func(m *megaco.Message, in input.Message) {
		samples = append(samples, codec.Sample{Message: m, Place: in.Place})
	}
	readMegaco(source, files, out)
	if len(files) == 0 {
		source.Read(strings.NewReader(codec.CallFlow), "the built-in call flow")
	}
	if err := out.close(nil); err != nil {
		return nil, err
	}

	option := source.Option
	if slices.ContainsFunc(f.impls, func(impl string) bool { return impl != "go" }) {
		if f.dialect != "" && option.Dialect != binary.OTP {
			return nil, usagef("Erlang/OTP speaks only --dialect otp")
		}
		option.Dialect = binary.OTP
	}
	sets := codec.NewSets(samples, option, native)
	if f.dialect == "" && option.Dialect != binary.OTP && leftOut(sets) > 0 {
		option.Dialect = binary.OTP
		if inOTP := codec.NewSets(samples, option, native); leftOut(inOTP) < leftOut(sets) {
			sets = inOTP
			warnAll([]string{"measuring --dialect otp, since the standard one cannot hold all of these messages"})
		}
	}
	return f.chosen(sets)
}

func leftOut(sets []*codec.Set) (n int) {
	for _, set := range sets {
		n += set.LeftOut
	}
	return n
}

func (f *megacoMeasureFlags) chosen(all []*codec.Set) (sets []*codec.Set, err error) {
	if len(f.encodings) == 0 {
		return all, nil
	}
	var names []string
	for _, set := range all {
		names = append(names, set.Name())
	}
	for _, name := range f.encodings {
		i := slices.Index(names, strings.ToLower(name))
		if i < 0 {
			return nil, usagef("--encoding %q is not one of %s", name, strings.Join(names, ", "))
		}
		sets = append(sets, all[i])
	}
	return sets, nil
}

// inErlang fills in records from a program of the peer, or marks them skipped for want of it.
func inErlang(impl string, records []measure.Record, run func(peer.Erlang) ([]measure.Record, error)) ([]measure.Record, error) {
	e, err := peer.BuildErlang()
	var theirs []measure.Record
	if err == nil {
		theirs, err = run(e)
	}
	if err != nil && !errors.Is(err, peer.ErrMissing) {
		return nil, err
	}
	for i := range records {
		rec := &records[i]
		rec.Impl = impl
		switch {
		case rec.Status != measure.OK:
		case err != nil:
			rec.Status, rec.Reason = measure.Skipped, err.Error()
		case len(theirs) == 0:
			rec.Fail("the Erlang peer gave no result")
		default:
			rec.Status, rec.Reason, rec.Metrics, rec.Env = theirs[0].Status, theirs[0].Reason, theirs[0].Metrics, theirs[0].Env
			theirs = theirs[1:]
		}
	}
	return records, nil
}

// A column of a table of records shows one metric.
type megacoColumn struct {
	title, metric, format string
	scale                 float64
}

// present takes measurements, and prints them with a row for each value of param.
func (f *megacoMeasureFlags) present(param string, columns []megacoColumn, take func(impl string) ([]measure.Record, error)) error {
	results, err := f.show.open()
	if err != nil {
		return err
	}
	defer results.Close()
	var records []measure.Record
	for _, impl := range f.impls {
		more, err := results.Measure(func() ([]measure.Record, error) { return take(impl) })
		if err != nil {
			return err
		}
		records = append(records, more...)
	}
	err = results.AddRepeats(records...)
	if !f.show.json {
		printMegacoTable(records, param, columns)
	}
	// A peer that is not installed is shown as skipped, and is no failure here.
	ran := slices.DeleteFunc(records, func(rec measure.Record) bool { return rec.Status == measure.Skipped })
	return errors.Join(err, saveReport(results.Results()), failures(ran))
}

func printMegacoTable(records []measure.Record, param string, columns []megacoColumn) {
	head := []string{param, "impl"}
	for _, c := range columns {
		head = append(head, c.title)
	}
	var rows [][]string
	var values, warnings []string
	for _, rec := range records {
		if value, _ := rec.Params.Get(param); !slices.Contains(values, value) {
			values = append(values, value)
		}
	}
	for _, value := range values {
		for _, rec := range records {
			if v, _ := rec.Params.Get(param); v != value {
				continue
			}
			row := []string{value, rec.Impl}
			for _, c := range columns {
				if n, ok := rec.Metrics[c.metric]; ok {
					row = append(row, fmt.Sprintf(c.format, n*c.scale))
				}
			}
			notes := rec.Warnings
			if rec.Status != measure.OK {
				row = append(row[:2], string(rec.Status))
			}
			if rec.Status == measure.Skipped {
				notes = []string{rec.Reason}
			}
			for _, note := range notes {
				if !slices.Contains(warnings, note) {
					warnings = append(warnings, note)
				}
			}
			rows = append(rows, row)
		}
	}
	fmt.Fprint(stdout, report.LayOut(head, rows, 2))
	warnAll(warnings)
}
