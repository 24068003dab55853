package cli

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/input"
	"github.com/busyhour/busyhour/internal/measure"
	"github.com/busyhour/busyhour/internal/workload/codec"
	"github.com/busyhour/busyhour/internal/workload/peer"
	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/binary"
)

// megacoMeasureFlags are the flags that `megaco bench` and `megaco mstone` share.
type megacoMeasureFlags struct {
	megacoFlags
	result    resultFlags
	duration  time.Duration
	encodings []string
	impls     []string
}

// addTo declares the flags. The last two arguments are text for the help: what is measured
// for one --duration, and the values that --impl takes.
func (f *megacoMeasureFlags) addTo(cmd *cobra.Command, duration time.Duration, measured, impls string) {
	cmd.Flags().DurationVar(&f.duration, "duration", duration, "how long to measure "+measured)
	cmd.Flags().StringSliceVar(&f.encodings, "encoding", nil, "measure only this `ENCODING` (repeatable)")
	cmd.Flags().StringSliceVar(&f.impls, "impl", []string{"go"}, "the implementations to measure: a `LIST` of "+impls)
	f.megacoFlags.addTo(cmd)
	f.result.addTo(cmd)
}

// sets reads the messages to measure, and returns them in each chosen encoding. If native
// is set, that includes ber_native and per_native. Impls are the values that --impl allows.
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

	sets, err := f.encodeInDialect(samples, source.Option, native)
	if err != nil {
		return nil, err
	}
	return f.chosen(sets)
}

// encodeInDialect encodes the samples in every encoding. Without --dialect it prefers the
// standard dialect, but takes OTP's if Erlang is measured too or if more messages fit in it.
func (f *megacoMeasureFlags) encodeInDialect(samples []codec.Sample, option binary.Option, native bool) ([]*codec.Set, error) {
	measuresErlang := slices.ContainsFunc(f.impls, func(impl string) bool { return impl != "go" })
	if measuresErlang {
		if f.dialect != "" && option.Dialect != binary.OTP {
			return nil, usagef("Erlang/OTP speaks only --dialect otp")
		}
		option.Dialect = binary.OTP
	}
	sets := codec.NewSets(samples, option, native)
	if f.dialect != "" || option.Dialect == binary.OTP || leftOut(sets) == 0 {
		return sets, nil
	}

	option.Dialect = binary.OTP
	inOTP := codec.NewSets(samples, option, native)
	if leftOut(inOTP) >= leftOut(sets) {
		return sets, nil
	}
	warn("measuring --dialect otp, since the standard one cannot hold all of these messages")
	return inOTP, nil
}

// leftOut counts the messages that the sets could not encode.
func leftOut(sets []*codec.Set) (n int) {
	for _, set := range sets {
		n += set.LeftOut
	}
	return n
}

// chosen returns the sets that --encoding names, or all of them without that flag.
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

// inErlang runs a program of the Erlang peer, and copies its results into records, in order.
// If Erlang is not installed, the records are marked as skipped.
func inErlang(impl string, records []measure.Record, run func(peer.Erlang) ([]measure.Record, error)) ([]measure.Record, error) {
	e, err := peer.BuildErlang()
	var fromPeer []measure.Record
	if err == nil {
		fromPeer, err = run(e)
	}
	if err != nil && !errors.Is(err, peer.ErrMissing) {
		return nil, err
	}
	for i := range records {
		rec := &records[i]
		rec.Impl = impl
		switch {
		case rec.Status != measure.OK:
			// The peer was not asked for this one.
		case err != nil:
			rec.Status = measure.Skipped
			rec.Reason = err.Error()
		case len(fromPeer) == 0:
			rec.Fail("the Erlang peer gave no result")
		default:
			rec.Status = fromPeer[0].Status
			rec.Reason = fromPeer[0].Reason
			rec.Metrics = fromPeer[0].Metrics
			rec.Env = fromPeer[0].Env
			fromPeer = fromPeer[1:]
		}
	}
	return records, nil
}

// present measures each implementation with take, and prints a table that is ordered by param.
func (f *megacoMeasureFlags) present(param string, columns []megacoColumn, take func(impl string) ([]measure.Record, error)) error {
	results, err := f.result.open()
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
	if !f.result.json {
		printMegacoTable(records, param, columns)
	}
	// A peer that is not installed is shown as skipped, and is no failure here.
	ran := slices.DeleteFunc(records, func(rec measure.Record) bool { return rec.Status == measure.Skipped })
	return errors.Join(err, saveReport(results.Results()), failures(ran))
}
