package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/busyhour/busyhour/internal/lab/stats"
	"github.com/busyhour/busyhour/internal/measure"
)

// A question is what the page opens with: an answer, one chart, and how sure we are.
type question struct {
	Heading string
	Answer  []string // its sentences
	Sure    string
	Alarm   bool // the answer is bad news
	Load    *loadFacts
	About   string // the first benchmark, so that its terms are known

	// The chart is one of these.
	Bars  []barGroup
	Chart *panel

	Sections []*section // the details
	asked    bool       // by the suite; otherwise the heading is a benchmark's name
}

// sectionsOf gives a section to each table, and to each tuning, soak and load that has one of its own.
func sectionsOf(records []measure.Record) []*section {
	plain, diagnoses := diagnose(records)
	tables := stats.Tables(plain)
	var sections []*section
	for _, t := range tables {
		s := &section{Bench: t.Bench, About: t.View.About, Fixed: t.Fixed.String(), Beside: beside(t, tables), table: t, view: t.View}
		s.Finding, s.Others = findings(t)
		s.records = recordsOf(t)
		sections = append(sections, s)
	}
	for i := range diagnoses {
		sections = append(sections, &diagnoses[i])
	}
	for i, s := range sections {
		s.ID = fmt.Sprint("bench-", i)
	}
	return sections
}

// questionsOf groups sections under the suite's questions, in the order of the
// records, and answers them. The rest are left to the details. But if no question
// was asked at all, each section answers for itself.
func questionsOf(records []measure.Record, sections []*section) (questions []*question, rest []*section) {
	byText := map[string]*question{}
	for i := range records {
		if q := records[i].View.Question; q.Text != "" && !q.Background && byText[q.Text] == nil {
			byText[q.Text] = &question{Heading: q.Text, asked: true}
			questions = append(questions, byText[q.Text])
		}
	}
	anyAsked := len(questions) > 0
	for _, s := range sections {
		switch q := byText[s.view.Question.Text]; {
		case q != nil:
			q.Sections = append(q.Sections, s)
		case anyAsked || s.isAside:
			rest = append(rest, s)
		default:
			questions = append(questions, &question{Heading: cmp.Or(s.heading, s.Bench), Sections: []*section{s}})
		}
	}
	// A benchmark goes by its first record, so a question that only later ones have is left empty.
	questions = slices.DeleteFunc(questions, func(q *question) bool { return len(q.Sections) == 0 })
	for _, q := range questions {
		q.answer()
	}
	return questions, rest
}

// evidence returns the sections that the answer rests on.
func (q *question) evidence() []*section {
	return slices.DeleteFunc(slices.Clone(q.Sections), func(s *section) bool {
		return s.isAside || q.asked && s.table != nil && s.view.Question.Background
	})
}

func (q *question) answer() {
	var contests []*contest
	var sentences, sure []string
	var records []*measure.Record
	for _, s := range q.evidence() {
		records = append(records, s.records...)
		if q.About == "" && s.About != "" {
			q.About = s.Bench + ": " + s.About
		}
		if s.table == nil {
			sentences, sure = append(sentences, s.Finding), append(sure, s.sure)
			q.Alarm = q.Alarm || s.Alarm
			q.Load, q.Chart = cmp.Or(q.Load, s.Load), cmp.Or(q.Chart, s.lead)
			q.Bars = append(q.Bars, s.leadBars...)
			continue
		}
		own := contestsOf(s.table)
		contests = append(contests, own...)
		if len(own) == 0 {
			sentences = append(sentences, whyNoEvidence(s, q.asked))
		}
		q.Alarm = q.Alarm || failures(s.table) != ""
	}
	if len(contests) > 0 {
		circumstances := noteCircumstances(contests)
		nameApart(contests)
		sentences = slices.Concat(absences(contests), unmetRequirements(contests), conclusions(contests), sentences)
		sure = slices.Concat(certainty(contests), circumstances, sure)
		if q.Chart == nil {
			q.Chart, q.Bars = chartOfContests(contests)
		}
	}
	q.Answer = distinct(sentences)
	q.Sure = strings.Join(distinct(append(sure, caveats(records)...)), " ")
}

// whyNoEvidence words a table that has none of the metrics that its question goes by.
func whyNoEvidence(s *section, named bool) string {
	text := whyEmpty(s.table)
	// A failure says more than a skip does.
	r := s.records[max(0, slices.IndexFunc(s.records, func(r *measure.Record) bool { return r.Status == measure.Failed }))]
	if len(s.table.Metrics) > 0 && len(s.view.Question.By) > 0 {
		text = "Nothing measured " + list(s.view.Question.By, "or") + "."
	} else if r.Reason != "" && !r.Partial() {
		text = fmt.Sprintf("%s %s %s", text, cmp.Or(r.Impl, "It"), whatBecameOf(r))
	}
	if named {
		return s.Bench + ": " + text
	}
	return text
}

// nameApart adds the benchmark to the name of a metric that several contests share.
func nameApart(contests []*contest) {
	uses := map[string]int{}
	for _, c := range contests {
		uses[c.name]++
	}
	for _, c := range contests {
		if uses[c.name] > 1 {
			c.name += " in " + c.table.Bench
		}
	}
}

// distinct leaves out sentences that are empty, or said already.
func distinct(sentences []string) []string {
	var kept []string
	for _, s := range sentences {
		if s != "" && !slices.Contains(kept, s) {
			kept = append(kept, s)
		}
	}
	return kept
}

// Answers gives each of the suite's questions with its answer, and how sure that
// is. It gives "" for records without questions.
func Answers(records []measure.Record) string {
	const width = 100
	var b strings.Builder
	questions, _ := questionsOf(records, sectionsOf(records))
	for _, q := range questions {
		if !q.asked {
			continue
		}
		fmt.Fprintln(&b, q.Heading)
		paragraphs := slices.Clone(q.Answer)
		if q.Sure != "" {
			paragraphs = append(paragraphs, "How sure: "+q.Sure)
		}
		for _, paragraph := range paragraphs {
			for line := range strings.Lines(text.WrapSoft(Printable(paragraph), width)) {
				fmt.Fprintln(&b, " ", strings.TrimSpace(line))
			}
		}
		fmt.Fprintln(&b)
	}
	return Printable(b.String())
}

// Title returns that of the records' suite, or "" if they have none, or several.
func Title(records []measure.Record) string {
	title := ""
	for i := range records {
		own := records[i].View.Title
		if own != "" && title != "" && own != title {
			return ""
		}
		title = cmp.Or(title, own)
	}
	return title
}
