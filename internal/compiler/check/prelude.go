package check

import (
	"fmt"

	"github.com/busyhour/busyhour/asn1/wire"
	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/compiler/syntax"
)

// prelude defines, in ASN.1, what the standards define in terms of other types. Each type
// has the shape in which it is sent, so codecs need no special case for it. Two names have
// a hyphen for the space in a keyword. Users see only the names that predefined lists.
const prelude = `ASN1 DEFINITIONS IMPLICIT TAGS ::= BEGIN

TYPE-IDENTIFIER ::= CLASS { &id OBJECT IDENTIFIER UNIQUE, &Type } WITH SYNTAX { &Type IDENTIFIED BY &id }

ABSTRACT-SYNTAX ::= CLASS {
	&id OBJECT IDENTIFIER UNIQUE, &Type, &property BIT STRING { handles-invalid-encodings(0) } DEFAULT {}
} WITH SYNTAX { &Type IDENTIFIED BY &id [HAS PROPERTY &property] }

-- X.690 8.18
EXTERNAL ::= [UNIVERSAL 8] SEQUENCE {
	direct-reference OBJECT IDENTIFIER OPTIONAL,
	indirect-reference INTEGER OPTIONAL,
	data-value-descriptor ObjectDescriptor OPTIONAL,
	encoding CHOICE { single-ASN1-type [0] ANY, octet-aligned [1] OCTET STRING, arbitrary [2] BIT STRING }
}

-- X.680 37.5: how a value of EXTERNAL is written
ExternalValue ::= SEQUENCE {
	identification [0] Identification, data-value-descriptor [1] ObjectDescriptor OPTIONAL, data-value [2] OCTET STRING
}

-- X.680 36.5 and 44.5. Tag 1 belongs to a descriptor that is always absent.
EMBEDDED-PDV ::= [UNIVERSAL 11] SEQUENCE { identification [0] Identification, data-value [2] OCTET STRING }
CHARACTER-STRING ::= [UNIVERSAL 29] SEQUENCE { identification [0] Identification, string-value [2] OCTET STRING }
Identification ::= CHOICE {
	syntaxes [0] SEQUENCE { abstract [0] OBJECT IDENTIFIER, transfer [1] OBJECT IDENTIFIER },
	syntax [1] OBJECT IDENTIFIER,
	presentation-context-id [2] INTEGER,
	context-negotiation [3] SEQUENCE { presentation-context-id [0] INTEGER, transfer-syntax [1] OBJECT IDENTIFIER },
	transfer-syntax [4] OBJECT IDENTIFIER,
	fixed [5] NULL
}

-- X.681 C.7 and C.10
Instance { Class } ::= [UNIVERSAL 8] SEQUENCE { type-id Class.&id, value [0] Class.&Type }
InstanceFrom { Class, Class : Set } ::= [UNIVERSAL 8] SEQUENCE {
	type-id Class.&id ({Set}), value [0] Class.&Type ({Set}{@.type-id})
}

-- X.680 21.5
RealParts ::= SEQUENCE { mantissa INTEGER, base INTEGER (2 | 10), exponent INTEGER }

END`

// charsets holds the built-in types whose values are text. A [wire.Charset] is also the
// number of its universal tag.
var charsets = map[string]wire.Charset{
	"BMPString": wire.BMPString, "GeneralString": wire.GeneralString, "GraphicString": wire.GraphicString,
	"IA5String": wire.IA5String, "ISO646String": wire.VisibleString, "NumericString": wire.NumericString,
	"PrintableString": wire.PrintableString, "T61String": wire.TeletexString, "TeletexString": wire.TeletexString,
	"UniversalString": wire.UniversalString, "UTF8String": wire.UTF8String, "VideotexString": wire.VideotexString,
	"VisibleString": wire.VisibleString, "ObjectDescriptor": wire.ObjectDescriptor,
	"UTCTime": wire.UTCTime, "GeneralizedTime": wire.GeneralizedTime,
	"DATE": wire.Date, "TIME-OF-DAY": wire.TimeOfDay, "DATE-TIME": wire.DateTime,
	"OID-IRI": wire.OIDIRI, "RELATIVE-OID-IRI": wire.RelativeOIDIRI,
}

// timeTags are the tags of the time types of X.680 38 for which we have no codec.
var timeTags = map[string]wire.Tag{"TIME": 14, "DURATION": 34}

func (c *checker) loadPrelude() {
	modules := syntax.Parse(&syntax.File{Name: "built-in", Text: prelude}, c.errs)
	c.prelude = c.newModule(modules[0])
}

// isFromPrelude reports whether the prelude spells out the constructed type t.
func (c *checker) isFromPrelude(t *schema.Type) bool {
	return c.memberTasks[t.Body].pos.File == c.prelude.Name.Pos.File
}

func (c *checker) preludeType(name string) *schema.Type {
	e := c.define(c.prelude.definitions[name])
	if t, ok := e.(*schema.Type); ok {
		return t
	}
	return c.invalid
}

// predefined returns what a name means in a module that does not define it, or nil.
func (c *checker) predefined(name syntax.Name) entity {
	switch name.Text {
	case "TYPE-IDENTIFIER", "ABSTRACT-SYNTAX", "EXTERNAL":
		return c.define(c.prelude.definitions[name.Text])
	case "ANY":
		return c.newType(schema.Open)
	case "RELATIVE-OID":
		return c.newType(schema.RelativeOID)
	}

	charset, isText := charsets[name.Text]
	timeTag, isTime := timeTags[name.Text]
	if !isText && !isTime {
		return nil
	}
	t := c.newType(schema.Text)
	t.Charset = charset
	t.Tags = []wire.Tag{wire.Tag(charset)}
	if isTime {
		t.Charset = wire.VisibleString
		t.Tags = []wire.Tag{timeTag}
		t.Unsupported = &syntax.Error{Pos: name.Pos, Message: fmt.Sprintf("the type %s is not supported", name.Text)}
	}
	return t
}

// instanceOf resolves INSTANCE OF, by one of the prelude's two templates. It uses a table
// constraint, if there is one, and returns the constraints that are left.
func (c *checker) instanceOf(s scope, node *syntax.Type) (*schema.Type, []*syntax.Set) {
	cl := resolveAs[*class](c, s, node.Ref)
	if cl == nil {
		return c.invalid, nil
	}

	inner := scope{module: c.prelude, params: map[string]entity{"Class": cl}}
	template := "Instance"
	rest := node.Constraints
	if len(rest) > 0 && isTable(rest[0]) {
		inner.params["Set"] = c.objectSet(s, cl, rest[0].Root.Value)
		template = "InstanceFrom"
		rest = rest[1:]
	}
	return c.typ(inner, c.prelude.definitions[template].Type), rest
}
