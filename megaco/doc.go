// Package megaco is the message model of H.248.1 (Megaco), versions 1 to 3.
//
// The packages below it read and write the encodings: text, binary (BER and PER) and erldist (Erlang
// terms). They all use this model, so converting a message is one decode and one encode:
//
//	var m megaco.Message
//	err := text.Unmarshal(b, &m)
//	buf, err = binary.Append(buf, &m, binary.BER)
//
// The model can also be read and written with encoding/json. Package endpoint sends and serves
// transactions.
//
// # Structure
//
//   - A [Message] holds transactions (message.go).
//   - A [Request] or a [Reply] holds an [Action] for each context (action.go).
//   - An action holds commands. Each [Command] acts on one or more terminations.
//   - A command holds descriptors (descriptor.go), such as [Media], [Events], [Signals] and [Audit].
//   - Many descriptors hold a list of [Parameter], each with its values (parameter.go).
//
// One set of types serves all three versions, and both requests and replies. A comment on a field
// says if only some versions or encodings have it. An encoder returns an error for anything that
// its encoding cannot hold.
//
// # Conventions
//
// The zero value of an optional field means that it is absent. Where zero is a valid number or
// truth value, the field is an [Opt].
//
// An enumeration is a string type. Most have the long keywords of the text encoding as their values.
//
// H.248 ignores letter case outside SDP and quoted strings. Decoders give the names of packages,
// items and parameters in lower case, so that == compares them. They leave identifiers and values
// as the sender spelt them.
package megaco
