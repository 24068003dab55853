package endpoint

import (
	"bytes"
	"errors"
	"regexp"

	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/text"
)

// maxMalformed is how many malformed transactions of one message are answered. The rest of the message is dropped.
const maxMalformed = 8

// onMalformed answers a message that does not parse, with the errors of H.248.1 8.2.2.
//
// The valid transactions of the message are executed. In text, so are the complete commands before the
// error in a request. Only a request, or what may have been one, is answered. Otherwise two endpoints
// could exchange errors for ever.
func (e *Endpoint) onMalformed(in *inbound, b []byte, err error) {
	if isBlank(b) {
		return // peers send these to keep a NAT's binding alive
	}
	e.mu.Lock()
	e.stats.Malformed++
	e.mu.Unlock()
	e.debug("a message does not parse", in.from, err)

	switch {
	case in.message.Error != nil:
		e.onMessageError(in, in.message.Error)
	case in.mid == midKey{} || in.message.Version > e.config.Version && len(in.message.Transactions) == 0:
		// The header is damaged, or the body is of a version that we do not know.
		e.refuseMessage(in, b, err)
	case e.config.Encoding.isBinary && len(in.message.Transactions) == 0:
		// The ASN.1 was valid, but no request began. The body is an error, or a transaction of an unknown kind.
	case e.config.Encoding.isBinary:
		e.onPartlyDecoded(in, in.message.Transactions, parseFailure{err: err})
	default:
		e.onMalformedText(in, b)
	}
}

// answerKeyword matches the start of anything in text that is itself an answer.
var answerKeyword = regexp.MustCompile(
	`(?i)(^|[\s\]>}])((ER|Error|P|Reply|PN|Pending|SM|Segment)\s*=|(K|TransactionResponseAck)\s*\{)`)

// requestKeyword matches the start of a request in text.
var requestKeyword = regexp.MustCompile(`(?i)(^|[\s\]>}])(T|Transaction)\s*[={]`)

// searchLimit is how many bytes are searched for those keywords. It is longer than any header, and
// keeps the search cheap.
const searchLimit = 1024

// hasRequest reports whether text that does not parse seems to hold a request.
func hasRequest(b []byte) bool { return requestKeyword.Match(b[:min(len(b), searchLimit)]) }

// isAnswer reports whether text that does not parse seems to hold an answer, and no request.
func isAnswer(b []byte) bool {
	return answerKeyword.Match(b[:min(len(b), searchLimit)]) && !hasRequest(b)
}

// isBlank reports whether b is only white space and NULs.
func isBlank(b []byte) bool { return len(bytes.Trim(b, " \t\r\n\x00")) == 0 }

// refuseMessage answers a message in which no transaction can be found.
func (e *Endpoint) refuseMessage(in *inbound, b []byte, err error) {
	// A peer that is set to the other encoding cannot read our error, and sends its own.
	var other megaco.Message
	otherEncoding := Encoding{isBinary: !e.config.Encoding.isBinary}
	otherErr := otherEncoding.unmarshal(b, &other)
	if otherErr == nil && other.Error != nil {
		e.onMessageError(in, other.Error)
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

// A parseFailure says why and where a transaction does not parse.
type parseFailure struct {
	err  error
	text []byte // the transaction, after a message header; nil in binary
	at   int    // the offset of the error in text
}

// onMalformedText handles a text message that does not parse. It splits the message into transactions
// and parses each one separately, so that an error in one does not lose the others.
func (e *Endpoint) onMalformedText(in *inbound, b []byte) {
	// The first piece has the real header. The others get this one, to make each a whole message.
	const standInHeader = "!/3 x "
	pieces, failures := 0, 0
	for piece := range transactionsIn(b) {
		if failures == maxMalformed || isBlank(piece) {
			return
		}
		isFirst := pieces == 0
		pieces++
		if !isFirst {
			piece = append([]byte(standInHeader), piece...)
		}

		var m megaco.Message
		err := text.Unmarshal(piece, &m)
		if err == nil {
			e.dispatch(in, m.Transactions)
			continue
		}

		f := parseFailure{err: err, text: piece, at: offsetOf(err, piece)}
		if syntax, ok := errors.AsType[*text.SyntaxError](err); ok && !isFirst {
			f.err = errors.New(syntax.Problem) // drop the line and column, which are not those of the message
		}
		switch {
		case len(m.Transactions) > 0:
			e.onPartlyDecoded(in, m.Transactions, f)
		case isFirst && f.inHeader(&m):
			e.refuseMessage(in, b, err)
			return
		case isAnswer(piece):
			// An answer is never answered.
		case failures == 0 || hasRequest(piece):
			// After an earlier error, a piece that does not look like a request gets no answer.
			// It is probably the rest of the transaction that was refused.
			e.onPartlyDecoded(in, nil, f)
		}
		failures++
	}
}

// inHeader reports whether an error that comes before any transaction is an error of the message as a
// whole. m is what the decoder left.
func (f *parseFailure) inHeader(m *megaco.Message) bool {
	before, after := f.text[:f.at], f.text[f.at:]
	inPort := bytes.HasSuffix(before, []byte(":"))
	lacksMID := hasRequest([]byte(m.From.Device + "=")) // the keyword Transaction was read as a device name
	lacksBody := isBlank(after) && !hasRequest(before)
	return inPort || lacksMID || lacksBody
}

// onPartlyDecoded handles what a decoder left after an error. The last of the transactions is the start of the
// malformed one, and those before it are valid. If there are none, the error came before a transaction ID.
func (e *Endpoint) onPartlyDecoded(in *inbound, transactions megaco.Transactions, f parseFailure) {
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

// onMalformedRequest executes a request as far as it parses, or else refuses it.
//
// A damaged copy of a request that was executed gets the reply of that request. An error would tell
// the sender that nothing was done, although the request may have created a context.
func (e *Endpoint) onMalformedRequest(in *inbound, request *megaco.Request, f parseFailure) {
	if prefix, rest := f.split(request); prefix != nil {
		e.onRequest(in, prefix, rest)
		return
	}

	e.mu.Lock()
	var answer [][]byte
	r := e.cache.findOriginal(e.cache.senders[in.mid], in.from, request, noFingerprint)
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
		e.sendTransaction(in.from, in.version, f.refusal(request))
	}
}

// refusal returns the reply that refuses a malformed request. The error code depends on whether the
// error is in a command, an action or the transaction. request is what the decoder left.
func (f *parseFailure) refusal(request *megaco.Request) *megaco.Reply {
	// Find where the error is, from the punctuation before it.
	var (
		depth    int  // how many braces are open
		previous byte // the last punctuation mark
		inList   bool // whether it is inside square brackets
	)
	for _, c := range punctuation(f.text[:f.at]) {
		previous = c
		inList = c == '[' || inList && c == ','
		depth += nesting(c)
	}

	var action *megaco.Action // the last one that the decoder began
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
		// The error is in a context ID, or where an action should begin. So there is no context to name.
		reply.Error = newError(codeActionSyntax, "Syntax error in action: "+f.err.Error())
	default:
		reply.Error = newError(codeTransactionSyntax, "Syntax error in transaction: "+f.err.Error())
	}
	return reply
}
