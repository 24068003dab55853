// Package transcode turns messages into lines of JSON or rows of CSV, and JSON back
// into messages. It does the work of "asn1 decode" and "asn1 encode".
//
// A [Decoder] uses every core, but its output is the same as with one. Its memory
// does not grow with the length of the input. It runs a pipeline of three stages:
//
//	reader ──► workers ──► printer
//	   ▲                      │
//	   └──── empty batches ◄──┘
//
// The reader is the caller's goroutine. It copies small messages into batches. Each
// worker decodes a batch into text. The printer writes the batches in their original
// order. Warnings and errors travel in the batches too, so they keep their place
// among the lines.
//
// Two kinds of message are written as a stream instead, with [interpret.DecodeStreamed].
// One is too long for a batch: the reader waits until the pipeline is empty, and writes
// it. The other is short but takes much memory: the worker stops there, and the printer
// writes it and finishes the batch.
//
//	transcode.go  the Decoder, and its Output
//	pipeline.go   the goroutines
//	batch.go      decoding and printing one batch
//	format.go     what JSON and CSV have in common
//	line.go       lines of JSON
//	encode.go     the [Encoder], which uses one goroutine
package transcode
