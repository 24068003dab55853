//go:build ignore

// Ueids times two ways to the procedure and the UE's ids of an NGAP message. Its
// arguments are "scan" or "decode", and how many times to do that in each call.
//
// It imports generated code, so the bench builds it by the name of its file.
package main

import (
	"fmt"
	"os"
	"strconv"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/bench/internal/generated/ngap"
	"github.com/busyhour/busyhour/bench/internal/peer"
)

var arena asn1.Arena

func main() {
	newValue := map[string]func(int) peer.Value{"scan": scanner, "decode": decoder}[os.Args[1]]
	repeats := peer.Must(strconv.Atoi(os.Args[2]))
	peer.Serve(func(string) (peer.Value, error) { return newValue(repeats), nil })
}

// decoder decodes into an arena. It is not charged for taking the ids out of the result.
func decoder(repeats int) peer.Value {
	var pdu ngap.NGAPPDU
	in := []asn1.Option{asn1.In(&arena)}
	decode := func(message []byte, _ ...asn1.Option) error {
		for range repeats {
			arena.Reset()
			if err := pdu.UnmarshalAPER(message, in...); err != nil {
				return err
			}
		}
		return nil
	}
	return peer.Value{Unmarshal: decode, Append: pdu.AppendAPER}
}

// scanner gives, as the encoding of a message, what it read in words.
func scanner(repeats int) peer.Value {
	var s ngap.NGAPPDU_Scanner_
	scan := func(message []byte, _ ...asn1.Option) error {
		for range repeats {
			err := s.ScanAPER(message)
			if err == nil && isReleaseCommand(&s) {
				err = readBoth(&s)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
	found := func(b []byte) ([]byte, error) {
		return fmt.Append(b, s.ProcedureCode, s.AMFUENGAPID.OK, s.AMFUENGAPID.V, s.RANUENGAPID.OK, s.RANUENGAPID.V), nil
	}
	return peer.Value{Unmarshal: scan, Append: found}
}

func isReleaseCommand(s *ngap.NGAPPDU_Scanner_) bool {
	const ueContextRelease = 41
	return s.ProcedureCode == ueContextRelease && s.Kind == ngap.NGAPPDU_KindInitiatingMessage_
}

// readBoth is for the command to release a UE, which has the ids together in an IE of its own.
func readBoth(s *ngap.NGAPPDU_Scanner_) error {
	arena.Reset()
	ids, _, err := s.ReadUENGAPIDs(asn1.In(&arena))
	if pair := ids.GetUENGAPIDPair(); pair != nil {
		s.AMFUENGAPID = asn1.Some(pair.AMFUENGAPID)
		s.RANUENGAPID = asn1.Some(pair.RANUENGAPID)
	}
	if amf := ids.GetAMFUENGAPID(); amf != nil {
		s.AMFUENGAPID = asn1.Some(*amf)
	}
	return err
}
