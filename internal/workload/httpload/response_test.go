package httpload

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
)

// replies are valid, and end where they should unless they close the connection.
var replies = []struct {
	name, method, text string
	status             int
	body               string
	closes             bool
}{
	{"length", "GET", "HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nhello", 200, "hello", false},
	{"empty", "GET", "HTTP/1.1 200 OK\r\nCONTENT-length:0 \r\n\r\n", 200, "", false},
	{"no reason, bare line feeds", "GET", "HTTP/1.1 200\nContent-Length: 2\n\nhi", 200, "hi", false},
	{"length twice", "GET", "HTTP/1.1 200 OK\r\nContent-Length: 2\r\nContent-Length: 2\r\n\r\nhi", 200, "hi", false},
	{"folded header", "GET", "HTTP/1.1 200 OK\r\nX-A: one\r\n\ttwo\r\nContent-Length: 2\r\n\r\nhi", 200, "hi", false},
	{"folded length", "GET", "HTTP/1.1 200 OK\r\nContent-Length:\r\n 2\r\n \r\n\r\nhi", 200, "hi", false},
	{"folded coding", "GET", "HTTP/1.1 200 OK\r\nTransfer-Encoding:\r\n\tchunked\r\n\r\n2\r\nhi\r\n0\r\n\r\n", 200, "hi", false},
	{"folded close", "POST", "HTTP/1.1 200 OK\r\nConnection: x,\r\n close\r\nContent-Length: 2\r\n\r\nhi", 200, "hi", true},
	{"chunks", "GET", "HTTP/1.1 200 OK\r\nTransfer-Encoding: Chunked\r\n\r\n2\r\nhe\r\nA\r\n\r\n0\r\n\r\nllo\r\n0\r\n\r\n", 200, "he\r\n0\r\n\r\nllo", false},
	{"extensions and trailers", "GET", "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\nTrailer: X-Sum\r\n\r\n02;a=\"b\"\r\nhi\r\n0;last\r\nX-Sum: 1\r\n\r\n", 200, "hi", false},
	{"chunks over length", "GET", "HTTP/1.1 200 OK\r\nContent-Length: 99\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nhi\r\n0\r\n\r\n", 200, "hi", false},
	{"1xx", "POST", "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\nHTTP/1.1 201 Created\r\nContent-Length: 2\r\n\r\nhi", 201, "hi", false},
	{"HEAD", "HEAD", "HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\n", 200, "", false},
	{"HEAD of chunks", "HEAD", "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n", 200, "", false},
	{"204", "DELETE", "HTTP/1.1 204 No Content\r\n\r\n", 204, "", false},
	{"304", "GET", "HTTP/1.1 304 Not Modified\r\nContent-Length: 5\r\n\r\n", 304, "", false},
	{"close", "POST", "HTTP/1.1 200 OK\r\nConnection: x, Close\r\nContent-Length: 2\r\n\r\nhi", 200, "hi", true},
	{"until closed", "POST", "HTTP/1.1 200 OK\r\n\r\nall the rest", 200, "all the rest", true},
	{"1.0", "POST", "HTTP/1.0 200 OK\r\nContent-Length: 2\r\n\r\nhi", 200, "hi", true},
	{"1.0 kept alive", "GET", "HTTP/1.0 200 OK\r\nConnection: keep-alive\r\nContent-Length: 2\r\n\r\nhi", 200, "hi", false},
}

var badReplies = map[string]error{
	"HTTP/1.1 200 OK\r\n folded: first\r\n\r\n":                        errHeaderLine,
	"HTTP/1.1 200 OK\r\nContent-Length: 1\r\n 2\r\n\r\n":               errLength,
	"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n , gzip\r\n\r\n": errCoding,
	"SSH-2.0-x\r\n":                                                              errStatusLine,
	"HTTP/1.1 20 OK\r\n\r\n":                                                     errStatusLine,
	"HTTP/1.1 2000 OK\r\n\r\n":                                                   errStatusLine,
	"HTTP/1.1 101 Switching Protocols\r\n\r\n":                                   errNoFinalStatus,
	"HTTP/1.1 200 OK\r\nno colon\r\n\r\n":                                        errHeaderLine,
	"HTTP/1.1 200 OK\r\nContent-Length: -1\r\n\r\n":                              errLength,
	"HTTP/1.1 200 OK\r\nContent-Length: 99999999999999999999\r\n\r\n":            errLength,
	"HTTP/1.1 200 OK\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\n":          errLength,
	"HTTP/1.1 200 OK\r\nTransfer-Encoding: gzip\r\n\r\n":                         errCoding,
	"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\nx\r\n":                 errChunk,
	"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\nab\r\n0\r\n\r\n":  errChunk,
	"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1ffffffffffffffff\r\n": errChunk,
	"HTTP/1.1 200 OK\r\nX: " + strings.Repeat("x", 2*maxHead) + "\r\n\r\n":       errLongHead,
}

func readInPieces(method string, text []byte, size int) (r response, rest []byte, err error) {
	r.expect(&step{method: method, keepsBody: maxBody + 1, keepsHeader: true}, nil)
	for piece := range slices.Chunk(text, size) {
		left, err := r.read(piece)
		if err != nil {
			return r, nil, err
		}
		rest = append(rest, left...)
	}
	return r, rest, nil
}

func TestRepliesInPiecesOfEverySize(t *testing.T) {
	for _, c := range replies {
		for size := 1; size <= len(c.text); size++ {
			r, rest, err := readInPieces(c.method, []byte(c.text), size)
			if err != nil || len(rest) > 0 || r.state != complete && r.state != untilClosed || r.status != c.status || string(r.body) != c.body || r.closes != c.closes {
				t.Fatalf("%s in pieces of %d: %v, %q left, %+v", c.name, size, err, rest, r)
			}
			if r, _, _ := readInPieces(c.method, []byte(c.text[:size-1]), 7); r.state == complete {
				t.Fatalf("%s is whole after %d bytes", c.name, size-1)
			}
		}
	}
	for text, want := range badReplies {
		for _, size := range []int{1, 5, len(text)} {
			if _, _, err := readInPieces("GET", []byte(text), size); !errors.Is(err, want) {
				t.Errorf("%.60q in pieces of %d: %v", text, size, err)
			}
		}
	}
}

func TestReadingAllocatesNothing(t *testing.T) {
	var r response
	s, text := &step{method: "GET"}, []byte(replies[0].text+replies[5].text+replies[9].text)
	if n := testing.AllocsPerRun(10, func() {
		for rest := text; len(rest) > 0; rest = must(r.read(rest)) {
			r.expect(s, nil)
		}
	}); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

// Joining the lines one string at a time copied 3.6 GB for this reply.
func TestFoldedLinesAreJoinedInLinearSpace(t *testing.T) {
	const lines = 60_000
	text := []byte("HTTP/1.1 103 Early Hints\r\nX-A: early\r\n\r\nHTTP/1.1 204 OK\r\nX-A: a\r\n" + strings.Repeat(" a\r\n", lines) + "\r\n")
	var r response
	var err error
	allocations := testing.AllocsPerRun(1, func() { r, _, err = readInPieces("GET", text, 4096) })
	if want := []string{"a" + strings.Repeat(" a", lines)}; err != nil || !slices.Equal(r.header["X-A"], want) {
		t.Errorf("got %.40q, %v", r.header["X-A"], err)
	}
	if allocations > 100 {
		t.Errorf("%v allocations", allocations)
	}
}

// FuzzResponse holds that pieces change nothing, and that what both we and net/http accept reads the same.
func FuzzResponse(f *testing.F) {
	for i, c := range replies {
		f.Add([]byte(c.text), uint8(i))
	}
	f.Fuzz(func(t *testing.T, text []byte, size uint8) {
		r, rest, err := readInPieces("GET", text, len(text)+1)
		split, splitRest, splitErr := readInPieces("GET", text, int(size)+1)
		if (err == nil) != (splitErr == nil) {
			t.Fatalf("whole: %v; in pieces: %v", err, splitErr)
		} else if err != nil {
			return
		}
		if r.state != split.state || r.status != split.status || !bytes.Equal(r.body, split.body) || !bytes.Equal(rest, splitRest) {
			t.Fatalf("whole: %+v; in pieces: %+v", r, split)
		}
		theirs, err := http.ReadResponse(bufio.NewReader(bytes.NewReader(text)), nil)
		if err != nil {
			return
		}
		defer theirs.Body.Close()
		body, err := io.ReadAll(theirs.Body)
		if err == nil && r.state == complete && theirs.StatusCode >= 200 && (theirs.StatusCode != r.status || !bytes.Equal(body, r.body)) {
			t.Fatalf("net/http reads %d %q, and we %d %q", theirs.StatusCode, body, r.status, r.body)
		}
	})
}

func BenchmarkResponse(b *testing.B) {
	text := []byte("HTTP/1.1 200 OK\r\nServer: nginx\r\nDate: Thu, 01 Jan 2026 00:00:00 GMT\r\nContent-Type: text/plain\r\nContent-Length: 2\r\nConnection: keep-alive\r\n\r\nok")
	var r response
	s := &step{method: "GET"}
	for b.Loop() {
		r.expect(s, nil)
		must(r.read(text))
	}
}
