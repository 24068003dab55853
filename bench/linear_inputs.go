package main

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"text/template"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/asn1/dynamic"
)

const batchType = "Batch"

// batches makes the messages of testdata/Batches.asn.
type batches struct {
	typ  *dynamic.Type
	rule asn1.Rule
}

func newBatches(path string, rule asn1.Rule) (batches, error) {
	spec, err := dynamic.Load(path)
	if err != nil {
		return batches{}, err
	}
	t, err := spec.Type(batchType)
	return batches{t, rule}, err
}

// of returns a batch that has the given number of records.
func (b batches) of(records int) (message, error) {
	list := make([]string, records)
	for i := range list {
		usage := fmt.Sprintf(`"kind":1,"usage":{"seconds":%d},"roaming":true`, 100+i%10)
		if i%2 == 1 {
			usage = fmt.Sprintf(`"kind":2,"usage":{"up":%d,"down":%d},"network":"internet.example"`, 1000+i%100, 1_000_000+i)
		}
		list[i] = fmt.Sprintf(`{"subscriber":"%016x","started":%d,"outcome":"completed","cells":["%07[1]x0","12345670"],%[3]s}`,
			i, 1_700_000_000+i, usage)
	}
	v, err := b.typ.ParseJSON([]byte(`{"kind":1,"content":[` + strings.Join(list, ",") + `]}`))
	if err != nil {
		return message{}, err
	}
	octets, err := b.typ.Append(b.rule, nil, v)
	return message{fmt.Sprint(records, " records"), "Batches", batchType, octets, octets}, err
}

// specification returns the text of a specification that has the given number of procedures.
func specification(procedures int) ([]byte, error) {
	const name, firstID, idsEach = "Procedures.tmpl", 3, 3
	t, err := template.New(name).
		Funcs(template.FuncMap{"id": func(procedure, nth int) int { return firstID + idsEach*procedure + nth }}).
		ParseFiles(inBench("testdata", name))
	if err != nil {
		return nil, err
	}
	numbers := make([]int, procedures)
	for i := range numbers {
		numbers[i] = i
	}
	var text bytes.Buffer
	err = t.Execute(&text, numbers)
	return text.Bytes(), err
}

// capture returns a pcap file of batches. Every twentieth batch is long enough to come in fragments.
func capture(b batches, messages int) ([]byte, error) {
	const unknownPort = 50001
	short, err1 := b.of(3)
	long, err2 := b.of(60)
	if err := errors.Join(err1, err2); err != nil {
		return nil, err
	}
	return sctpCapture(unknownPort, messages, func(i int) []byte {
		if i%20 == 19 {
			return long.octets
		}
		return short.octets
	})
}
