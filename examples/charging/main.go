// Charging prints a line for each record in a file of charging records. It loads
// their specification as it runs, and generates no code.
//
// For a table of any records, use busyhour asn1 decode --field.
package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/asn1/dynamic"
	"github.com/busyhour/busyhour/asn1/telecom"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: charging SPEC <RECORDS")
	}
	if err := run(os.Stdout, os.Args[1], os.Stdin); err != nil {
		log.Fatal(err)
	}
}

// run streams the file. A faulty record is reported, and the rest go on.
func run(out io.Writer, specPath string, file io.Reader) error {
	recordType, err := load(specPath)
	if err != nil {
		return err
	}
	records := bufio.NewScanner(file)
	records.Buffer(nil, asn1.DefaultMaxSize)
	records.Split(asn1.ScanRecords)
	var faults []error
	for n := 1; records.Scan(); n++ {
		line, err := describe(recordType, records.Bytes())
		if err != nil {
			faults = append(faults, fmt.Errorf("record %d: %w", n, err))
			continue
		}
		if _, err := fmt.Fprintln(out, line); err != nil {
			return err
		}
	}
	return errors.Join(append(faults, records.Err())...)
}

func load(specPath string) (*dynamic.Type, error) {
	spec, err := dynamic.Load(specPath)
	if err != nil {
		return nil, err
	}
	recordType, err := spec.Type("Record")
	if err != nil {
		return nil, err
	}
	// Get treats a path that the specification lacks as an absent value, so check the paths first.
	for _, path := range []string{"*.imsi", "*.seconds", "call.called", "data.usage[0].ratingGroup", "data.usage[0].downlink"} {
		if err := recordType.CheckPath(path); err != nil {
			return nil, err
		}
	}
	return recordType, nil
}

func describe(recordType *dynamic.Type, encoded []byte) (string, error) {
	record, err := recordType.Decode(asn1.BER, encoded)
	if err != nil {
		return "", err
	}
	// Both kinds of record have these, and * is whichever this one is.
	imsi := telecom.DecodeTBCD(record.Get("*.imsi").Bytes())
	seconds := record.Get("*.seconds").Int()

	if call := record.Get("call"); call != nil {
		// An address string is not just digits: its first octet says what kind of number follows.
		called, err := telecom.DecodeAddress(call.Get("called").Bytes())
		return fmt.Sprintf("%s called %v for %v s", imsi, called, seconds), err
	}
	if data := record.Get("data"); data != nil {
		line := fmt.Sprintf("%s was online for %v s", imsi, seconds)
		for _, usage := range data.Get("usage").All() {
			line += fmt.Sprintf(", with %v octets down in group %v", usage.Get("downlink").Int(), usage.Get("ratingGroup").Int())
		}
		return line, nil
	}
	return "", errors.New("it is of a kind that the specification does not have")
}
