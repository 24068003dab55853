// Package peers holds the programs that time rivals in other languages.
package peers

import _ "embed"

// OTP is the source of the Erlang module otp_peer.
//
//go:embed otp_peer.erl
var OTP []byte

// Pycrate is a Python program.
//
//go:embed pycrate_peer.py
var Pycrate []byte
