// Package report presents results to people: as text for a terminal, and as one HTML page
// that needs no scripts and no network. Package stats decides what the figures show, and
// this package words and draws that. It knows no benchmark by name.
//
// # From records to a page
//
// [HTML] takes these steps. [Tables] and [Answers] take the same ones for a terminal.
//
//  1. It sorts the records into sections (section.go). Most sections show one [stats.Table].
//     A single load, a tuning, a soak and a capture each have a section of their own
//     (load.go, capacity.go, tune*.go, soak.go, capture.go).
//  2. It gives each section a finding in words (findings.go), tables (grid.go, matrix.go)
//     and charts (charts.go, bars.go, timeline.go, flame.go, ladder.go).
//  3. It groups the sections under the suite's questions, and answers each (question.go).
//  4. It fills in the templates, page.html and two smaller ones (page.go).
//
// # How a question is answered
//
// The text of a question is never parsed. Instead:
//
//   - A contest is one benchmark in one of the metrics that decide the question.
//   - Its contenders are the things that are compared, such as two servers.
//   - A ranking orders the contenders at one point of the sweep, and says who is shown to
//     be behind the best (contest.go).
//   - A claim is the rankings of a contest that have the same winners and losers (claim.go).
//   - A statement words the claims that have the same winners and losers (answer.go).
//
// certainty.go then says how sure the answer is.
//
// # Other files
//
// compare.go prints a comparison, and gate.go a gate's ruling. workers.go shows the parts
// of divided work, and notes.go the failures and warnings. format.go, prose.go and
// verdict.go format numbers and phrases. svg.go and axis.go draw charts.
//
// # Invariants
//
//   - Records are not trusted: a file may have been edited, and a program may print
//     anything. Text for a terminal goes through [Printable], and text for SVG through a
//     canvas, which escapes it.
//   - The size of a report is linear in the number of records. Where a limit such as
//     maxColumns or maxCharts cuts a table or its charts short, a note says so.
//   - The exported fields of unexported types are there for the templates.
package report
