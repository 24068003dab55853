// Package input finds messages in the files that engineers have: hex in many styles,
// dumps, base64, PEM, raw bytes, files of records, and captures. It does not decode
// the messages. docs/input.md lists the formats for users.
//
// [Messages] is the entry point. It creates a reader, which detects the format and then
// runs the code for it. That code pulls bytes with peek, take and skip, and pushes
// results to the caller with emit, fail and warn.
//
//	input.go, reader.go  the API, and how results reach the caller
//	source.go            buffered reading, through gzip and character decoding
//	detect.go            telling the format from the first bytes
//	octets.go            reading a header that may be cut short, without a panic
//
// # Text
//
//	text.go, title.go    lines, comments, and the titles above the data
//	hex.go, hex_lines.go hex digits, and lines of them
//	dump.go, array.go    dumps with offsets, and arrays in source code
//	base64.go            base64 and PEM
//	json.go              [JSONValues], which splits a text into JSON values
//	block_buffer.go      the buffer for one such value
//
// # Records
//
//	records.go           BER values one after another
//	ber_header.go        the tag and length of a BER value
//	cdrfile.go           files with the headers of TS 32.297
//
// # Captures
//
// Each protocol layer is a method of the type capture. It reads its header, and calls
// the method for the next layer.
//
//	pcap.go, pcapng.go   the file formats
//	capture.go           the state, and the ways in which a frame can end
//	link.go, exported.go link types, and Wireshark's exported PDUs
//	ip.go, tunnel.go     IP, Ethernet and tunnels
//	udp.go, tcp.go       UDP and GSMTAP, and TCP with TPKT
//	sctp.go, recent.go   SCTP, and the bounded map that finds its retransmissions
//	sigtran.go, sccp.go  SS7
//	*_reassembly.go      joining the fragments of IP, SCTP and SCCP
//	protocols.go         which protocol a port or an identifier stands for
//	waitlist.go          one memory limit for all reassembly
//	skipped.go           the counts of what was not a message
//
// # Invariants
//
//   - Input is streamed. Memory is bounded by the largest message, and time is linear in the input.
//   - A message is yielded as soon as it has arrived, so a live pipe works.
//   - An error does not end the input, if there is a way to find the next message.
//   - Nothing is dropped in silence. Input that is not a message gives an error, a warning or a
//     count in [Skipped].
package input
