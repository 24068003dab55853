package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/busyhour/busyhour/internal/measure"
)

// A question is one of the items that the page opens with. It has an answer, one chart, and a
// note on how sure the answer is.
type question struct {
	Heading string
	Answer  []string // its sentences
	Sure    string
	Alarm   bool // the answer is bad news
	Load    *loadFacts
	About   string // describes the first benchmark, so that the reader knows its terms

	// The chart is one of these.
	Bars  []barGroup
	Chart *panel

	Sections []*section // the details
	asked    bool       // by the suite; otherwise the heading is a benchmark's name
}

// questionsOf groups sections under the suite's questions, in the order of the records, and
// answers them. It returns the other sections as rest. If the suite asks no question at all,
// each section becomes a question of its own.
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
		q := byText[s.view.Question.Text]
		switch {
		case q != nil:
			q.Sections = append(q.Sections, s)
		case anyAsked || s.isSingleRepeat:
			rest = append(rest, s)
		default:
			questions = append(questions, &question{Heading: cmp.Or(s.heading, s.Bench), Sections: []*section{s}})
		}
	}

	// A benchmark takes the question of its first record. One that only later records have is empty.
	questions = slices.DeleteFunc(questions, func(q *question) bool { return len(q.Sections) == 0 })
	for _, q := range questions {
		q.answer()
	}
	return questions, rest
}

// decidingSections returns the sections that the answer rests on.
func (q *question) decidingSections() []*section {
	return slices.DeleteFunc(slices.Clone(q.Sections), func(s *section) bool {
		return s.isSingleRepeat || q.asked && s.table != nil && s.view.Question.Background
	})
}

// answer works out the answer, its chart and its certainty from the question's sections.
// Tables are combined as contests. Any other section has its own answer already.
func (q *question) answer() {
	var contests []*contest
	var sentences, sure []string
	var records []*measure.Record
	for _, s := range q.decidingSections() {
		records = append(records, s.records...)
		if q.About == "" && s.About != "" {
			q.About = s.Bench + ": " + s.About
		}
		if s.table == nil {
			sentences = append(sentences, s.Finding)
			sure = append(sure, s.certainty)
			q.Alarm = q.Alarm || s.Alarm
			q.Load = cmp.Or(q.Load, s.Load)
			q.Chart = cmp.Or(q.Chart, s.answerChart)
			q.Bars = append(q.Bars, s.answerBars...)
			continue
		}
		own := contestsOf(s.table)
		contests = append(contests, own...)
		if len(own) == 0 {
			sentences = append(sentences, whyNoEvidence(s, q.asked))
		}
		q.Alarm = q.Alarm || failedRepeatsText(s.table) != ""
	}

	if len(contests) > 0 {
		// These two change the contests' names, so they come before any wording.
		circumstances := sharedCircumstances(contests)
		disambiguateNames(contests)
		sentences = slices.Concat(missingContenders(contests), requirementSentences(contests), conclusions(contests), sentences)
		sure = slices.Concat(certainty(contests), circumstances, sure)
		if q.Chart == nil {
			q.Chart, q.Bars = answerChart(contests)
		}
	}
	q.Answer = distinct(sentences)
	sure = append(sure, caveats(records)...)
	q.Sure = strings.Join(distinct(sure), " ")
}

// whyNoEvidence explains a table that has none of the metrics that decide its question. If
// named is set, the text starts with the benchmark's name.
func whyNoEvidence(s *section, named bool) string {
	text := whyEmpty(s.table)

	// Quote the first failure, which says more than a skip does.
	failed := slices.IndexFunc(s.records, func(r *measure.Record) bool { return r.Status == measure.Failed })
	r := s.records[max(0, failed)]
	if len(s.table.Metrics) > 0 && len(s.view.Question.By) > 0 {
		text = "Nothing measured " + joinList(s.view.Question.By, "or") + "."
	} else if r.Reason != "" && !r.Partial() {
		text = fmt.Sprintf("%s %s %s", text, cmp.Or(r.Impl, "It"), failureText(r))
	}
	if named {
		return s.Bench + ": " + text
	}
	return text
}

// disambiguateNames adds the benchmark to the name of a metric that several contests share.
func disambiguateNames(contests []*contest) {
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

// distinct drops the sentences that are empty or repeated.
func distinct(sentences []string) []string {
	var kept []string
	for _, s := range sentences {
		if s != "" && !slices.Contains(kept, s) {
			kept = append(kept, s)
		}
	}
	return kept
}

// Answers formats each of the suite's questions for a terminal, with its answer and how sure
// that is. It returns "" for records without questions.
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

// Title returns the title of the records' suite. It returns "" if they have none, or several.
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
