package measure

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The parameters that say how large a load is, and so add up over its parts.
var sizeParams = []string{"ues", "conns", "active", "clients", "rate"}

// Sum takes each source as holding parts of the same loads, and returns a record
// for each load. Records are parts of one load if they differ only in size; where
// a source has several such, its first goes with the others' first, and so on.
func Sum(sources [][]Record) ([]Record, error) {
	loads := loadsIn(sources)
	sums := make([]Record, len(loads))
	for i, l := range loads {
		if err := cmp.Or(l.dropRepeats(), l.checkShards()); err != nil {
			return nil, err
		}
		sums[i] = l.sum()
	}
	return sums, nil
}

// SumOne adds records that are known to be different parts of one load. The parts
// in absent gave none, and each says why.
func SumOne(records []*Record, absent []Part) Record {
	return (&load{records: records, absent: absent}).sum()
}

// kind is what the parts of one load have in common.
func (r *Record) kind() string {
	params := slices.DeleteFunc(slices.Clone(r.Params), differsByPart)
	slices.SortFunc(params, func(a, b Param) int { return cmp.Compare(a.Name, b.Name) })
	return fmt.Sprintf("%q %q %q %q", r.Bench, r.Impl, r.Trial, params)
}

func differsByPart(p Param) bool { return p.Name == shardParam || slices.Contains(sizeParams, p.Name) }

// A load is the records that add up to one.
type load struct {
	records []*Record
	absent  []Part
	sources int // that should each have had a record, if there are no shards to go by
	shards  int
	repeats int // records that were left out, as others hold the same
}

// asOnePart describes the record as a part of a sum. If it is a sum itself, its
// shards are those of another division, and mean nothing here.
func (r *Record) asOnePart() Part {
	var p Part
	if len(r.Parts) == 1 {
		p = r.Parts[0]
	}
	p.Run, p.Began, p.Metrics = r.Run, r.began(), r.Metrics
	switch {
	case r.Status == Skipped, r.Partial():
		p.Lost = cmp.Or(p.Lost, r.Reason)
	case r.Status == Failed:
		p.Reason = cmp.Or(r.Reason, "failed")
	}
	return p
}

// asParts is asOnePart, but for a sum it gives the parts that were added. So a
// sum of sums still knows every measurement that it holds.
func (r *Record) asParts() []Part {
	if len(r.Parts) > 1 {
		return r.Parts
	}
	return []Part{r.asOnePart()}
}

func (l *load) checkShards() error {
	for _, r := range l.records {
		n := r.asOnePart().Shard.N
		if n > 0 && l.shards > 0 && n != l.shards {
			return fmt.Errorf("%s has parts of a load divided by %d and of one divided by %d; sum them apart", r.Bench, l.shards, n)
		}
		l.shards = max(l.shards, n)
	}
	return nil
}

func (l *load) sum() Record {
	given := len(l.records) + l.repeats
	first := l.records[0]
	sum := Record{
		Trial: first.Trial, Bench: first.Bench, Impl: first.Impl, Server: first.Server, Target: l.target(), Command: first.Command,
		Requirements: first.Requirements, // for the caller to judge again
		Repeat:       first.Repeat, View: first.View, Params: l.params(), Parts: l.parts(), Histograms: map[string]*Histogram{},
		Conditions: WorstConditions(l.records...),
	}
	for _, r := range l.records {
		if r.Time.After(sum.Time) {
			sum.Time = r.Time
		}
		for name, h := range r.Histograms {
			if sum.Histograms[name] == nil {
				sum.Histograms[name] = NewHistogram()
			}
			sum.Histograms[name].Merge(h)
		}
		for _, warning := range r.Warnings {
			if !strings.HasPrefix(warning, lateWarning) {
				sum.warn("%s", warning)
			}
		}
	}
	if len(sum.Warnings) > mostNamed*2 {
		sum.Warnings = append(sum.Warnings[:mostNamed*2], fmt.Sprintf("The parts gave %d more warnings.", len(sum.Warnings)-mostNamed*2))
	}
	if l.repeats > 0 {
		sum.warn("Parts that came more than once are counted once; %d of %d were left out.", l.repeats, given)
	}
	if l.shards == 0 && given < l.sources {
		sum.warn("Only %d of the %d folders had a part of this load. Parts may differ in nothing but %s.", given, l.sources, strings.Join(sizeParams, ", "))
	}
	sum.warnOfLateness()
	when := l.timing()
	when.warn(&sum)
	l.addMetrics(&sum, when)
	l.addSeries(&sum)
	sum.FailIfPartsFailed()
	for _, r := range l.records {
		if r.Status == Failed && sum.Status != Failed {
			sum.Fail("%s", r.Reason) // a sum can fail as a whole, though none of its parts did
		}
	}
	sum.Complete(first.Run, l.env(&sum))
	return sum
}

func (r *Record) warn(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(r.Warnings, text) {
		r.Warnings = append(r.Warnings, text)
	}
}

// target names all that the parts were aimed at, which may be several addresses of one server.
func (l *load) target() string {
	var targets []string
	for _, r := range l.records {
		targets = append(targets, strings.Split(r.Target, ", ")...) // it may be a sum itself
	}
	slices.Sort(targets)
	targets = slices.DeleteFunc(slices.Compact(targets), func(target string) bool { return target == "" })
	return strings.Join(targets, ", ")
}

// params gives the size of what was measured, which in a partial sum is less
// than was asked for.
func (l *load) params() Params {
	var params Params
	for _, r := range l.records {
		for _, p := range r.Params {
			if p.Name != shardParam {
				params = params.With(p.Name, p.Value)
			}
		}
	}
	for i, p := range params {
		if !differsByPart(p) {
			continue
		}
		total, numeric := 0.0, true
		for _, r := range l.records {
			text, ok := r.Params.Get(p.Name)
			if !ok && p.Name == "active" {
				text, _ = r.Params.Get("conns") // it is left out when all are
			}
			v, err := strconv.ParseFloat(cmp.Or(text, "0"), 64)
			total, numeric = total+v, numeric && err == nil
		}
		if numeric {
			// Thirds of a rate should add up to the rate.
			total, _ = strconv.ParseFloat(strconv.FormatFloat(total, 'g', 12, 64), 64)
			params[i].Value = strconv.FormatFloat(total, 'f', -1, 64)
		}
	}
	return params
}

// parts lists every part that the load should have.
func (l *load) parts() []Part {
	var parts []Part
	have := map[Shard]bool{}
	for _, r := range l.records {
		parts, have[r.asOnePart().Shard] = append(parts, r.asParts()...), true
	}
	for _, p := range l.absent {
		parts, have[p.Shard] = append(parts, p), true
	}
	for i := range l.shards {
		if shard := (Shard{i + 1, l.shards}); !have[shard] {
			parts = append(parts, Part{Shard: shard, Lost: "there is no record of it"})
		}
	}
	slices.SortStableFunc(parts, func(a, b Part) int { return cmp.Compare(a.Shard.I, b.Shard.I) })
	return parts
}

// env keeps what is true of every part's machine.
func (l *load) env(sum *Record) map[string]any {
	env := maps.Clone(l.records[0].Env)
	for _, r := range l.records {
		maps.DeleteFunc(env, func(key string, value any) bool { return fmt.Sprint(r.Env[key]) != fmt.Sprint(value) })
	}
	if _, ok := l.records[0].Env["busyhour"]; ok && env["busyhour"] == nil {
		sum.warn("The parts were measured by different versions of busyhour.")
	}
	return env
}

// How many parts a sentence names before it only counts them.
const mostNamed = 4

func list(all []string, separator string) string {
	if len(all) > mostNamed {
		all = append(all[:mostNamed], fmt.Sprintf("and %d more", len(all)-mostNamed))
	}
	return strings.Join(all, separator)
}

// FailIfPartsFailed fails the record if any of its parts is lost or has failed.
func (r *Record) FailIfPartsFailed() {
	var (
		lost, failed int
		causes       []string
		partsWith    = map[string][]string{}
	)
	for _, p := range r.Parts {
		cause := strings.ReplaceAll(cmp.Or(p.Lost, p.Reason), "\n", ", ")
		if cause == "" {
			continue
		} else if failed++; p.Lost != "" {
			lost++
		}
		if partsWith[cause] == nil {
			causes = append(causes, cause)
		}
		partsWith[cause] = append(partsWith[cause], p.String())
	}
	for i, cause := range causes {
		causes[i] = list(partsWith[cause], ", ") + ": " + cause
	}
	if lost > 0 {
		r.Fail("the result is partial, as %d of %d parts did not finish: %s", lost, len(r.Parts), list(causes, "; "))
	} else if failed > 0 {
		r.Fail("%d of %d parts failed: %s", failed, len(r.Parts), list(causes, "; "))
	}
}

// A timing says how the parts of a load lie in time, by their own clocks.
type timing struct {
	known    bool
	span     time.Duration // from the first beginning to the last end
	together time.Duration // while all were measuring; negative if there was no such time
	shortest time.Duration
}

func (l *load) timing() timing {
	var begins, ends []time.Time
	var lengths []time.Duration
	for _, r := range l.records {
		// One that never got to measure has nothing to place.
		if _, timed := r.Metrics[Seconds]; timed || r.Status == OK {
			begins, ends, lengths = append(begins, r.began()), append(ends, r.began().Add(r.lasted())), append(lengths, r.lasted())
		}
	}
	switch {
	case len(begins) == 0:
		return timing{known: true}
	case slices.ContainsFunc(begins, time.Time.IsZero), slices.Max(lengths) == 0:
		return timing{span: slices.Max(lengths)}
	}
	return timing{
		known:    true,
		span:     slices.MaxFunc(ends, time.Time.Compare).Sub(slices.MinFunc(begins, time.Time.Compare)),
		together: slices.MinFunc(ends, time.Time.Compare).Sub(slices.MaxFunc(begins, time.Time.Compare)),
		shortest: slices.Min(lengths),
	}
}

// overlapped allows a fifth of the shortest part for starting up and winding down.
func (t timing) overlapped() bool { return t.known && t.together >= t.shortest/5*4 }

func (t timing) warn(sum *Record) {
	const advice = "Give them one --start-at and a longer load, and check the machines' clocks."
	short := func(d time.Duration) time.Duration {
		if d > time.Second {
			return d.Round(10 * time.Millisecond)
		}
		return d.Round(time.Microsecond)
	}
	switch {
	case !t.known:
		sum.warn("Not every part says when it ran and for how long, so they may not have overlapped in time.")
	case t.together < 0:
		sum.warn("The parts did not overlap in time: one ended %v before another began, so the server never had the whole load. %s", short(-t.together), advice)
	case !t.overlapped():
		sum.warn("The parts overlapped for only %v of %v, so the server had less than the whole load for the rest. %s", short(t.together), short(t.span), advice)
	}
}
