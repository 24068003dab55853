package endpoint

import (
	"bytes"
	"errors"
	"regexp"

	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/text"
)

// maxFaults is how many faulty transactions of one message are answered. The rest of it is dropped.
const maxFaults = 8

// onMalformed answers a message that does not parse, with the errors of H.248.1 8.2.2.
//
// The sound transactions are executed, and in text so are the whole commands before a request's fault.
// Only a request, or what may have been one, is answered, or two ends would trade errors for ever.
func (e *Endpoint) onMalformed(in *inbound, b []byte, err error) {
	if isBlank(b) {
		return // it keeps a NAT's binding alive
	}
	e.mu.Lock()
	e.stats.Malformed++
	e.mu.Unlock()
	e.debug("a message does not parse", in.from, err)

	switch {
	case in.message.Error != nil:
		e.onComplaint(in, in.message.Error)
	case in.mid == midKey{} || in.message.Version > e.config.Version && len(in.message.Transactions) == 0:
		e.refuseMessage(in, b, err)
	case e.config.Encoding.isBinary && len(in.message.Transactions) == 0:
		// The ASN.1 was sound, and no request began: it is an error, or of no kind that we know.
	case e.config.Encoding.isBinary:
		e.onFault(in, in.message.Transactions, fault{err: err})
	default:
		e.salvageText(in, b)
	}
}

// answerKeyword matches the start of anything in text that is itself an answer.
var answerKeyword = regexp.MustCompile(`(?i)(^|[\s\]>}])((ER|Error|P|Reply|PN|Pending|SM|Segment)\s*=|(K|TransactionResponseAck)\s*\{)`)

// requestKeyword matches the start of a request in text.
var requestKeyword = regexp.MustCompile(`(?i)(^|[\s\]>}])(T|Transaction)\s*[={]`)

// searchLimit is how far keywords are looked for. It passes any header, and keeps the search cheap.
const searchLimit = 1024

func hasRequest(b []byte) bool { return requestKeyword.Match(b[:min(len(b), searchLimit)]) }

// isAnswer reports whether text that does not parse seems to be an answer, and no request.
func isAnswer(b []byte) bool {
	return answerKeyword.Match(b[:min(len(b), searchLimit)]) && !hasRequest(b)
}

func isBlank(b []byte) bool { return len(bytes.Trim(b, " \t\r\n\x00")) == 0 }

// refuseMessage answers a message in which no transaction can be found.
func (e *Endpoint) refuseMessage(in *inbound, b []byte, err error) {
	// A peer that is set to the other encoding cannot read our error, and sends its own.
	var other megaco.Message
	otherEncoding := Encoding{isBinary: !e.config.Encoding.isBinary}
	if otherEncoding.unmarshal(b, &other) == nil && other.Error != nil {
		e.onComplaint(in, other.Error)
		return
	}
	if isAnswer(b) {
		return
	}
	reason := newError(codeMessageSyntax, "Syntax error in message: "+err.Error())
	if in.message.Version > e.config.Version {
		reason = e.versionError()
	}
	message, err := e.config.Encoding.append(nil, &megaco.Message{Version: in.version, From: e.config.MID, Error: reason})
	if err == nil {
		_ = e.send(in.from, message)
	}
}

// A fault is why and where a transaction does not parse.
type fault struct {
	err  error
	text []byte // of the transaction; nil in binary
	at   int    // in text
}

// salvageText parses each transaction of a faulty message by itself.
func (e *Endpoint) salvageText(in *inbound, b []byte) {
	header, faults := "", 0 // the first piece has a header of its own
	for piece := range transactionsIn(b) {
		if faults == maxFaults || isBlank(piece) {
			return
		}
		piece = append([]byte(header), piece...)
		isFirst := header == ""
		header = "!/3 x "

		var m megaco.Message
		err := text.Unmarshal(piece, &m)
		if err == nil {
			e.dispatch(in, m.Transactions)
			continue
		}
		f := fault{err, piece, offsetOf(err, piece)}
		if syntax, ok := errors.AsType[*text.SyntaxError](err); ok && !isFirst {
			f.err = errors.New(syntax.Problem) // its line and column would mislead
		}
		switch {
		case len(m.Transactions) > 0:
			e.onFault(in, m.Transactions, f)
		case isFirst && f.inHeader(&m):
			e.refuseMessage(in, b, err)
			return
		case isAnswer(piece):
		case faults == 0 || hasRequest(piece): // anything else is the rest of an earlier fault
			e.onFault(in, nil, f)
		}
		faults++
	}
}

// inHeader reports whether a fault before any transaction is in the port, or shows that the MID or the body is missing.
func (f *fault) inHeader(m *megaco.Message) bool {
	before, after := f.text[:f.at], f.text[f.at:]
	return bytes.HasSuffix(before, []byte(":")) || hasRequest([]byte(m.From.Device+"=")) || isBlank(after) && !hasRequest(before)
}

// onFault acts on what a decoder left: sound transactions, and perhaps the start of the faulty one.
func (e *Endpoint) onFault(in *inbound, transactions megaco.Transactions, f fault) {
	var last megaco.Transaction
	if n := len(transactions); n > 0 {
		e.dispatch(in, transactions[:n-1])
		last = transactions[n-1]
	}
	switch last := last.(type) {
	case *megaco.Request:
		e.onMalformedRequest(in, last, f)
	case *megaco.Reply:
		e.onMalformedReply(in, last.ID, f.err)
	case nil:
		reason := newError(codeTransactionSyntax, "Syntax error in transaction: "+f.err.Error())
		e.sendTransaction(in.from, in.version, &megaco.Reply{ID: 0, Error: reason}) // 0 stands for an unknown ID (8.1.1)
	}
}

// onMalformedRequest executes a request as far as it parses, or else refuses it. A damaged copy of one that was
// executed gets that one's reply. An error would tell the sender that nothing was done, and leave a context behind.
func (e *Endpoint) onMalformedRequest(in *inbound, request *megaco.Request, f fault) {
	if prefix, rest := f.split(request); prefix != nil {
		e.onRequest(in, prefix, rest)
		return
	}
	e.mu.Lock()
	var answer [][]byte
	r := e.cache.original(e.cache.senders[in.mid], in.from, request, noFingerprint)
	if r != nil {
		answer = e.answerDuplicate(in, r, noFingerprint)
	}
	e.mu.Unlock()

	switch {
	case r != nil:
		e.sendAll(in.from, answer)
	case in.message.Version > e.config.Version:
		e.sendTransaction(in.from, in.version, &megaco.Reply{ID: request.ID, Error: e.versionError()})
	default:
		e.sendTransaction(in.from, in.version, f.replyTo(request))
	}
}

// replyTo returns the refusal of a request, of which the decoder left as much as came before the fault.
func (f *fault) replyTo(request *megaco.Request) *megaco.Reply {
	depth, previous := 0, byte(0) // the open braces, and the last punctuation, before the fault
	inList := false
	for _, c := range punctuation(f.text[:f.at]) {
		previous = c
		inList = c == '[' || inList && c == ','
		depth += nesting(c)
	}
	var action *megaco.Action
	if n := len(request.Actions); n > 0 {
		action = &request.Actions[n-1]
	}
	inCommand := depth > inAction
	if depth == inAction && action != nil && len(action.Commands) > 0 {
		inCommand = previous == '=' || inList // in its termination IDs, or just after
	}
	atEnd := f.at == len(f.text) || f.text[f.at] == '}'

	reply := &megaco.Reply{ID: request.ID}
	switch {
	case depth >= inAction && action != nil:
		reason := newError(codeActionSyntax, "Syntax error in action: "+f.err.Error())
		if inCommand && len(action.Commands) > 0 {
			reason = newError(codeCommandSyntax, "Syntax error in command: "+f.err.Error())
		}
		reply.Actions = []megaco.Action{{Context: action.Context, Error: reason}}
	case depth == inTransaction && (previous == '=' || previous != '}' && !atEnd):
		reply.Error = newError(codeActionSyntax, "Syntax error in action: "+f.err.Error())
	default:
		reply.Error = newError(codeTransactionSyntax, "Syntax error in transaction: "+f.err.Error())
	}
	return reply
}
