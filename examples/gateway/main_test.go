package main

import (
	"bufio"
	"io"
	"net"
	"strings"
	"testing"
	"time"
)

func TestItServesACarelessController(t *testing.T) {
	output, out := io.Pipe()
	go func() { out.CloseWithError(serve(t.Context(), "127.0.0.1:0", out)) }()
	line, err := bufio.NewReader(output).ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}
	conn, err := net.Dial("udp", strings.TrimSpace(strings.TrimPrefix(line, "listening on ")))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(time.Minute))

	buffer := make([]byte, 1<<16)
	for _, step := range []struct{ send, want string }{
		{"T=1{C=${A=line/1,A=$}}", "C=1{A=line/1,A=rtp/1{M{L{"},
		{"T=1{C=${A=line/1,A=$}}", "C=1{A=line/1,A=rtp/1{M{L{"},
		{"K{1} t=2{c=${a=line/2}}", "C=2{A=line/2}"},
		{"T=3{C=1{A=}}", "C=1{ER=442"},
		{"T=4{C=*{AV=*{AT{}}}}", "C=1{AV=line/1,AV=rtp/1},C=2{AV=line/2}"},
		{"T=5{C=1{O-MF=line/2,MF=RTP/*,S=line/1,A=rtp/1,S=*}}", `C=1{MF=line/2{ER=435{"Not in the context"}},MF=rtp/1,S=line/1,ER=433`},
		{"T=6{C=-{AV=ROOT{AT{}},A=line/1}}", "C=-{AV=ROOT,ER=421"},
		{"T=7{C=*{S=*}}", "C=1{S=rtp/1},C=2{S=line/2}"},
		{"T=8{C=*{AV=*{AT{}}}}", "C=*{ER=431"},
		{"T=9{C=1{S=*}}", "C=1{ER=411"},
		{"T=10{C=${A=${M{L{v=0\nm=audio $ RTP/AVP 18 0\n}}}},C=${A=line/1}}", "m=audio 10004 RTP/AVP 18\r"},
		{"T=11{C=*{AV=ROOT{AT{}}}}", "C=3{AV=ROOT},C=4{AV=ROOT}"},
		{"T=12{C=4{A=line/2,W-MF=line/*}}", "P=12{C=4{A=line/2,MF=line/*}}"},
		{"T=13{C=*{W-S=*}}", "P=13{C=*{S=*}}"},
		{"T=14{C=*{W-S=*}}", "P=14{C=*{ER=431"},
	} {
		if _, err := conn.Write([]byte("!/2 <mgc> " + step.send)); err != nil {
			t.Fatal(err)
		}
		// On a slow machine, Pendings and repeats may come first.
		var heard string
		for !strings.Contains(heard, step.want) {
			n, err := conn.Read(buffer)
			if err != nil {
				t.Fatalf("%s got %q, want %q: %v", step.send, heard, step.want, err)
			}
			heard += string(buffer[:n])
		}
	}
}
