package endpoint

import (
	"errors"
	"strings"

	"github.com/busyhour/busyhour/megaco"
)

// ErrTimeout is wrapped by the error of a call that the peer did not answer in time.
// The request may or may not have been executed.
var ErrTimeout = errors.New("no reply")

// The codes of H.248.8 that this layer sends.
const (
	codeMessageSyntax     = 400
	codeTransactionSyntax = 403
	codeVersion           = 406
	codeActionSyntax      = 422
	codeCommandSyntax     = 442
	codeInternal          = 500
	codeNotImplemented    = 501
	codeNotRegistered     = 505
	codePendingLimit      = 506
	codeNoResources       = 510
	codeReplyTooLarge     = 533
)

// newError returns an Error descriptor that every encoding can carry. It replaces quotes and anything
// but printable ASCII in text, and shortens it.
func newError(code uint16, text string) *megaco.Error {
	const maxLength = 160
	text = strings.Map(func(r rune) rune {
		switch {
		case r == '"':
			return '\''
		case r < ' ' || r > '~':
			return '?'
		}
		return r
	}, text)
	return &megaco.Error{Code: code, Text: text[:min(len(text), maxLength)]}
}
