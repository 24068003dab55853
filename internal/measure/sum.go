package measure

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// sizeParams are the parameters that say how large a load is. They add up over its parts.
var sizeParams = []string{"ues", "conns", "active", "clients", "rate"}

// Sum adds up the parts of divided loads, and returns one record for each load. Each source
// holds the records of one folder.
//
// Records are parts of one load if they differ only in size. If a source has several such
// records, its first is added to the first of the other sources, and so on.
func Sum(sources [][]Record) ([]Record, error) {
	loads := groupByLoad(sources)
	sums := make([]Record, len(loads))
	for i, s := range loads {
		if err := s.dropRepeats(); err != nil {
			return nil, err
		}
		if err := s.checkShards(); err != nil {
			return nil, err
		}
		sums[i] = s.sum()
	}
	return sums, nil
}

// SumOne adds records that are known to be different parts of one load. The parts
// in absent gave none, and each says why.
func SumOne(records []*Record, absent []Part) Record {
	return (&partSet{records: records, absent: absent}).sum()
}

// loadKey returns a key that is equal for all parts of one load.
func (r *Record) loadKey() string {
	params := slices.DeleteFunc(slices.Clone(r.Params), differsByPart)
	slices.SortFunc(params, func(a, b Param) int { return cmp.Compare(a.Name, b.Name) })
	return fmt.Sprintf("%q %q %q %q", r.Bench, r.Impl, r.Trial, params)
}

// differsByPart reports whether the parts of one load may differ in a parameter.
func differsByPart(p Param) bool { return p.Name == shardParam || slices.Contains(sizeParams, p.Name) }

// A partSet is the records that add up to one load.
type partSet struct {
	records []*Record
	absent  []Part // the parts that gave no record
	sources int    // how many records to expect, if they are not numbered as shards
	shards  int    // the N of their shards, or 0
	repeats int    // how many records were dropped as duplicates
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

// asParts returns the parts of a sum, or else the record as one part. A sum of sums therefore
// still lists every measurement in it.
func (r *Record) asParts() []Part {
	if len(r.Parts) > 1 {
		return r.Parts
	}
	return []Part{r.asOnePart()}
}

// checkShards sets s.shards. It fails if the parts disagree on how the load was divided.
func (s *partSet) checkShards() error {
	for _, r := range s.records {
		n := r.asOnePart().Shard.N
		if n > 0 && s.shards > 0 && n != s.shards {
			return fmt.Errorf("%s has parts of a load divided by %d and of one divided by %d; sum them apart", r.Bench, s.shards, n)
		}
		s.shards = max(s.shards, n)
	}
	return nil
}

// sum adds up the records. The result fails if a part failed or is missing.
func (s *partSet) sum() Record {
	first := s.records[0]
	sum := Record{
		Trial:        first.Trial,
		Bench:        first.Bench,
		Impl:         first.Impl,
		Server:       first.Server,
		Command:      first.Command,
		Repeat:       first.Repeat,
		View:         first.View,
		Requirements: first.Requirements, // the caller must check them again
		Target:       s.target(),
		Params:       s.params(),
		Parts:        s.parts(),
		Histograms:   s.histograms(),
		Conditions:   WorstConditions(s.records...),
	}
	for _, r := range s.records {
		if r.Time.After(sum.Time) {
			sum.Time = r.Time
		}
	}

	s.addWarnings(&sum)
	when := s.timing()
	when.warn(&sum)
	s.addMetrics(&sum, when)
	s.addSeries(&sum)

	sum.FailIfPartsFailed()
	for _, r := range s.records {
		if r.Status == Failed && sum.Status != Failed {
			sum.Fail("%s", r.Reason) // r is itself a sum, which failed although none of its parts did
		}
	}
	sum.Complete(first.Run, s.env(&sum))
	return sum
}

// histograms merges the parts' histograms by name.
func (s *partSet) histograms() map[string]*Histogram {
	merged := map[string]*Histogram{}
	for _, r := range s.records {
		for name, h := range r.Histograms {
			if merged[name] == nil {
				merged[name] = NewHistogram()
			}
			merged[name].Merge(h)
		}
	}
	return merged
}

// addWarnings gives sum the parts' warnings, and those about duplicate, missing and late
// parts.
func (s *partSet) addWarnings(sum *Record) {
	for _, r := range s.records {
		for _, warning := range r.Warnings {
			// One warning below names all the late parts together.
			if !strings.HasPrefix(warning, lateWarning) {
				sum.warn("%s", warning)
			}
		}
	}

	const maxWarnings = 8
	if excess := len(sum.Warnings) - maxWarnings; excess > 0 {
		sum.Warnings = append(sum.Warnings[:maxWarnings], fmt.Sprintf("The parts gave %d more warnings.", excess))
	}

	given := len(s.records) + s.repeats
	if s.repeats > 0 {
		sum.warn("Parts that came more than once are counted once; %d of %d were left out.", s.repeats, given)
	}
	if s.shards == 0 && given < s.sources {
		sum.warn("Only %d of the %d folders had a part of this load. Parts may differ in nothing but %s.",
			given, s.sources, strings.Join(sizeParams, ", "))
	}
	sum.warnIfLate()
}

// target names all that the parts were aimed at, which may be several addresses of one server.
func (s *partSet) target() string {
	var targets []string
	for _, r := range s.records {
		targets = append(targets, strings.Split(r.Target, ", ")...) // it may be a sum itself
	}
	slices.Sort(targets)
	targets = slices.DeleteFunc(slices.Compact(targets), func(target string) bool { return target == "" })
	return strings.Join(targets, ", ")
}

// params returns the parameters of the sum. Sizes are those that were measured, so in a
// partial sum they are less than was asked for.
func (s *partSet) params() Params {
	var params Params
	for _, r := range s.records {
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
		if total, ok := s.totalOfParam(p.Name); ok {
			params[i].Value = strconv.FormatFloat(total, 'f', -1, 64)
		}
	}
	return params
}

// totalOfParam adds up a parameter. It returns false if a value is not a number.
func (s *partSet) totalOfParam(name string) (total float64, ok bool) {
	for _, r := range s.records {
		text, ok := r.Params.Get(name)
		if !ok && name == "active" {
			text, _ = r.Params.Get("conns") // "active" is omitted when all connections are active
		}
		v, err := strconv.ParseFloat(cmp.Or(text, "0"), 64)
		if err != nil {
			return 0, false
		}
		total += v
	}

	// Round, so that three thirds of a rate add up to that rate.
	const digits = 12
	total, _ = strconv.ParseFloat(strconv.FormatFloat(total, 'g', digits, 64), 64)
	return total, true
}

// parts lists every part that the load should have.
func (s *partSet) parts() []Part {
	var parts []Part
	have := map[Shard]bool{}
	for _, r := range s.records {
		parts = append(parts, r.asParts()...)
		have[r.asOnePart().Shard] = true
	}

	for _, p := range s.absent {
		parts = append(parts, p)
		have[p.Shard] = true
	}

	for i := range s.shards {
		if shard := (Shard{i + 1, s.shards}); !have[shard] {
			parts = append(parts, Part{Shard: shard, Lost: "there is no record of it"})
		}
	}
	slices.SortStableFunc(parts, func(a, b Part) int { return cmp.Compare(a.Shard.I, b.Shard.I) })
	return parts
}

// env returns the env values that all parts share. It warns if their versions differ.
func (s *partSet) env(sum *Record) map[string]any {
	env := maps.Clone(s.records[0].Env)
	for _, r := range s.records {
		maps.DeleteFunc(env, func(key string, value any) bool { return fmt.Sprint(r.Env[key]) != fmt.Sprint(value) })
	}
	if _, ok := s.records[0].Env["busyhour"]; ok && env["busyhour"] == nil {
		sum.warn("The parts were measured by different versions of busyhour.")
	}
	return env
}

// maxNamed is how many items a message names. It only counts the rest.
const maxNamed = 4

// joinFirstFew joins up to maxNamed items. It may overwrite the others.
func joinFirstFew(all []string, separator string) string {
	if len(all) > maxNamed {
		all = append(all[:maxNamed], fmt.Sprintf("and %d more", len(all)-maxNamed))
	}
	return strings.Join(all, separator)
}

// FailIfPartsFailed marks the record as failed if any of its parts is lost or has failed. The
// reason groups the parts by their cause.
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
		}
		failed++
		if p.Lost != "" {
			lost++
		}
		if partsWith[cause] == nil {
			causes = append(causes, cause)
		}
		partsWith[cause] = append(partsWith[cause], p.String())
	}

	for i, cause := range causes {
		causes[i] = joinFirstFew(partsWith[cause], ", ") + ": " + cause
	}
	if lost > 0 {
		r.Fail("the result is partial, as %d of %d parts did not finish: %s", lost, len(r.Parts), joinFirstFew(causes, "; "))
	} else if failed > 0 {
		r.Fail("%d of %d parts failed: %s", failed, len(r.Parts), joinFirstFew(causes, "; "))
	}
}
