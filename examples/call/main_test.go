package main

import (
	"strings"
	"testing"
)

const transcript = `!/1 <mg.example.net> T=1{C=-{SC=ROOT{SV{MT=RS,V=3,RE="901 Cold Boot"}}}}
!/1 <mgc.example.net> P=1{C=-{SC=ROOT{SV{V=3}}}}
!/3 <mgc.example.net> T=1{C=${A=line/4{SG{cg/rt}},A=rtp/${M{L{ v=0 c=IN IP4 $ m=audio $ RTP/AVP 8 }}}}}
!/3 <mg.example.net> P=1{C=1{A=line/4,A=rtp/1{M{L{ v=0 c=IN IP4 192.0.2.21 m=audio 10002 RTP/AVP 8 }}}}}
-- rtp/1 in context 1 receives "audio 10002 RTP/AVP 8" at "IN IP4 192.0.2.21"
!/3 <mgc.example.net> T=2{C=1{S=*}}
!/3 <mg.example.net> P=2{C=1{S=line/4,S=rtp/1}}
!/3 <mgc.example.net> T=3{C=1{S=*}}
!/3 <mg.example.net> P=3{C=1{ER=411{"No such context"}}}
-- refused with code 411
`

func TestTranscript(t *testing.T) {
	var printed strings.Builder
	out.SetOutput(&printed)
	if err := run(t.Context()); err != nil {
		t.Fatal(err)
	}
	// On a slow machine, repeats, Pendings and acknowledgements come between the lines.
	rest := strings.ReplaceAll(printed.String(), "{IA,", "{")
	for line := range strings.Lines(transcript) {
		_, after, found := strings.Cut(rest, line)
		if !found {
			t.Fatalf("no line %q in its place, in\n%s", line, &printed)
		}
		rest = after
	}
}
