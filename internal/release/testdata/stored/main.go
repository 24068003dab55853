// Stored reads NGAP messages as lines of JSON, and prints each as a line of hex.
// It also checks that the encoding decodes to the same JSON. The script ngap builds
// it in a module of its own, so it may use only what v1.0.0 had.
package main

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/examples/ngap"
)

func main() {
	var arena asn1.Arena
	lines := json.NewDecoder(os.Stdin)
	for {
		var stored json.RawMessage
		err := lines.Decode(&stored)
		if err == io.EOF {
			return
		}
		check(err)

		var parsed ngap.NGAPPDU
		check(json.Unmarshal(stored, &parsed))
		encoded, err := parsed.AppendAPER(nil)
		check(err)
		fmt.Printf("%x\n", encoded)

		var decoded ngap.NGAPPDU
		arena.Reset()
		check(decoded.UnmarshalAPER(encoded, asn1.In(&arena)))
		again, err := decoded.MarshalJSON()
		check(err)
		if string(again) != string(stored) {
			log.Fatalf("stored as\n%s\nand now written as\n%s", stored, again)
		}
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
