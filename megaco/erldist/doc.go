// Package erldist reads and writes H.248 messages as Erlang nodes pass them to each other: as the
// records of Erlang/OTP's megaco application, in Erlang's external term format.
//
// [Unmarshal] decodes a message into the model of package megaco, and [Append] encodes one in a
// [Form]. The records hold what OTP reads from text, so identifiers and unquoted values are written
// in lower case.
//
// # Terms
//
// OTP's records mirror the ASN.1 of H.248.1:
//
//	SEQUENCE         a tuple of its name and all its fields   {'ErrorDescriptor', 400, "text"}
//	an absent field  an atom                                  asn1_NOVALUE
//	CHOICE           a pair of a name and the content         {deviceName, "gw"}
//	ENUMERATED       an atom                                  sendRecv
//	SEQUENCE OF      a list
//
// This package calls those the plain terms. term.go has the tags of the format, and symbol.go
// lists the names, with the number of fields that each record has in each version.
//
// # Numbered forms
//
// OTP's module megaco_compressed shortens common terms. It replaces the name by a number, and
// leaves out the fields that the number implies. For example:
//
//	{domainName, {'DomainName', "mg", asn1_NOVALUE}}   becomes   {30, "mg"}
//
// This package calls those the numbered forms. mc_rules.txt lists the rules, and mc_rules.go
// compiles each rule to a form (form.go). A form has one slot for each field of the plain record,
// which says whether the field is in the message or implied. The plain term is just another form,
// in which every field is in the message.
//
// So no tree of terms is ever built or rewritten. The reader (read*.go) and the writer (write*.go)
// each have one function for a record. It gets the record's form, and then handles each field as
// the slot says:
//
//	f := r.record(recErrorDescriptor)
//	e.Code = r.uint16()
//	if r.present(f.field[1]) { ... }
//
// The index of a field is its position in OTP's record, counted from 0 after the name. symbol.go
// lists the fields of each record. Where no rule leaves a field out, the code does not consult its
// slot. The tests in mc_rules_test.go check that against the rules, so run them after any change to
// mc_rules.txt.
//
// The writer has one more step, because it must choose the form. It describes the record as a
// shape, which says which fields are absent, and which lists have one item:
//
//	f := w.record(at, recTransactionAck, missing(1, !r.Last.OK))
//	w.integer(r.First)
//	writeOptional(w, f.field[1], r.Last)
//
// # Versions
//
// Later versions of H.248 add fields to the end of some records. The writer uses the records of the
// message's version, and refuses a feature that those have no field for. The reader accepts the
// record of any version. It treats the fields that a record lacks as absent.
//
// # Compression
//
// zlib.go deflates and inflates a whole term. That is independent of the numbered forms.
//
// # Errors
//
// No method of the reader or the writer returns an error. The first error unwinds the stack with a
// panic, which Unmarshal and Append recover and return. So a call of reader.expected or of
// kit.Abortf does not return.
package erldist
