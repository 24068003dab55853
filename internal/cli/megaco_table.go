package cli

import (
	"fmt"
	"slices"

	"github.com/busyhour/busyhour/internal/lab/report"
	"github.com/busyhour/busyhour/internal/measure"
)

// A megacoColumn is a column of the table. It shows one metric, multiplied by scale.
type megacoColumn struct {
	title, metric, format string
	scale                 float64
}

// printMegacoTable prints a row for each record. Records with the same value of param stand together.
func printMegacoTable(records []measure.Record, param string, columns []megacoColumn) {
	var values []string
	byValue := map[string][]measure.Record{}
	for _, rec := range records {
		value, _ := rec.Params.Get(param)
		values = appendNew(values, value)
		byValue[value] = append(byValue[value], rec)
	}

	var rows [][]string
	var warnings []string
	for _, value := range values {
		for _, rec := range byValue[value] {
			row := append([]string{value, rec.Impl}, megacoCells(rec, columns)...)
			rows = append(rows, row)
			if rec.Status == measure.Skipped {
				warnings = appendNew(warnings, rec.Reason)
			} else {
				warnings = appendNew(warnings, rec.Warnings...)
			}
		}
	}

	head := []string{param, "impl"}
	labelColumns := len(head)
	for _, c := range columns {
		head = append(head, c.title)
	}
	fmt.Fprint(stdout, report.LayOut(head, rows, labelColumns))
	warnAll(warnings)
}

// megacoCells returns the figures of a record, or only its status if it did not succeed.
func megacoCells(rec measure.Record, columns []megacoColumn) []string {
	if rec.Status != measure.OK {
		return []string{string(rec.Status)}
	}
	var cells []string
	for _, c := range columns {
		if n, ok := rec.Metrics[c.metric]; ok {
			cells = append(cells, fmt.Sprintf(c.format, n*c.scale))
		}
	}
	return cells
}

// appendNew appends those of the texts that are not yet in the list.
func appendNew(list []string, texts ...string) []string {
	for _, text := range texts {
		if !slices.Contains(list, text) {
			list = append(list, text)
		}
	}
	return list
}
