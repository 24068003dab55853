// Package check resolves parsed modules into a [schema.Schema], and reports all their errors.
//
// [Modules] is the only entry point. It looks up every name, expands parameterized
// definitions, applies tags and constraints, and turns object sets into tables. In
// the schema that it returns, a codec has nothing left to look up.
//
// Inside the package, a name stands for an entity: a type, a value, a class, an
// object or an object set. Only types and values reach the schema.
//
// # Lazy resolution and cycles
//
// ASN.1 definitions may come in any order and may refer to each other in cycles, so
// there is no order in which one pass could resolve them. Instead each definition is
// resolved when it is first needed, and the result is remembered (scope.go).
//
// That alone would refuse a legal type such as
//
//	Tree ::= SEQUENCE { left Tree OPTIONAL, right Tree OPTIONAL }
//
// because Tree is needed while Tree is being resolved. So a type is built in stages:
//
//  1. Its kind and tags are set at once. The *schema.Type now exists, and others may
//     point to it.
//  2. Its members, or its element, are resolved by a task.
//  3. Its constraints are resolved by another task.
//  4. Checks that need every type to be complete run at the very end. Examples are that
//     tags are distinct, and that a value meets its type's constraints.
//
// A task runs once (task.go). It normally runs after all definitions have been
// through stage 1, but code that needs the result sooner forces it. For example,
// COMPONENTS OF needs the members of another type. This gives the one rule to remember
// when changing this package: call ensureMembers before reading a type's Fields or
// Elem, and ensureConstraints before reading its bounds.
//
// The rows and keys of a Table, and a field's Default, cannot be forced. Nor can Root and
// Additions, which stage 4 itself sets. Read these only in stage 4 or later.
//
// A definition or a task that is needed while it runs is a true cycle, such as
// A ::= B with B ::= A, and is an error.
//
// # Parameterization
//
// A parameterized definition is a template (X.683). It is resolved again from its
// syntax tree for each list of arguments, in a scope that binds the parameters
// (parameter.go). Arguments are resolved in the scope of the reference, and the body in
// the module of the template, so each side keeps its own names and tagging default.
//
// Instances are remembered by their arguments. That makes a recursive template finite:
//
//	List { T } ::= SEQUENCE { head T, tail List { T } OPTIONAL }
//
// The inner List { T } has the same argument as the outer one, and so is the same
// instance. A template that makes a new argument at each level is stopped by a limit.
//
// # Information objects and table constraints
//
// A class describes the columns of a table, an object is a row, and an object set is
// the table (X.681; class.go, object.go). 3GPP protocols use them to say which type
// goes with which identifier:
//
//	Field ::= SEQUENCE {
//		id    IES.&id    ({Set}),
//		value IES.&Value ({Set}{@id})
//	}
//
// The type of id is the type of the column &id. The member value is an open type.
// Its constraint says that the value of id selects a row of Set, and that the column
// &Value of that row has the actual type (X.682).
//
// For each such constraint, table.go builds a [schema.Table]: the path to each key,
// and for each object the key's value and the content of this one column. A decoder
// needs nothing else, so classes and sets are not kept.
//
// # Constraints, and what PER sees of them
//
// A constraint is first resolved into a tree of [schema.Constraint] that says exactly
// which values are allowed (constraint.go). Then bounds.go splits it in two:
//
//   - The PER-visible part decides the encoding (X.691 10.3). It is one range of
//     values, one range of sizes and one alphabet.
//   - If that does not say everything, the tree also becomes a [schema.Check], which
//     a codec tests.
//
// So INTEGER (1 | 4) is encoded as 1..4, and has a check that refuses 2 and 3.
//
// An extensible constraint such as (0..7, ...) still decides PER's encoding, but it
// allows every value, and OER ignores it. So a type has two sets of bounds: those that
// PER sees, and the non-extensible ones that every value must meet.
//
// # Tags
//
// A type has a list of tags, outermost first. An explicit tag is put in front of the
// list, and an implicit tag replaces the first. An untagged CHOICE or open type has an
// empty list, so any tag on it is in effect explicit, as X.680 requires (type.go).
//
// Under AUTOMATIC TAGS the members of a SEQUENCE, SET or CHOICE get the tags [0], [1]
// and so on, unless one of them has a written tag. The root members are numbered before
// the extension additions, so that adding a member changes no existing tag. Members that
// COMPONENTS OF brings in are numbered with the rest (members.go). Tags matter beyond
// BER: PER orders the members of a SET and the alternatives of a CHOICE by tag.
//
// # Specifications with errors
//
// Published specifications have mistakes, and users cannot wait for a corrected
// edition. The checker has three answers.
//
// Some departures from the standard are so common, and so clear, that they pass in
// silence: an import whose object identifier is out of date, a set that is passed as an
// argument without its braces, @id for a member of the innermost type, an object that is
// listed twice, and a module of 1988 that defines UTF8String for itself.
//
// Others are reported as [syntax.Tolerable], and then taken as written: an import that
// is not exported, a definition that is repeated word for word, and a DEFAULT outside
// its type's constraint.
//
// The rest are [syntax.Fatal]. Such an error is reported once, where it is. The function
// that finds it returns nil or the invalid type, and its callers pass that on without
// another message. Meanwhile the checker records which definition depends on which
// (unit.go). At the end, every type that reaches a fatal error is left out of the schema,
// and all other types can be used. So a finished schema never holds an invalid type.
//
// # Files
//
//	check.go        the phases, and the filling of the schema
//	task.go         work that is postponed
//	unit.go         which definitions an error breaks
//	module.go       modules and imports
//	scope.go        names and definitions
//	parameter.go    instances of parameterized definitions
//	request.go      instances that the user asks for
//	type.go, members.go, enumeration.go, recursion.go
//	                types
//	constraint.go, bounds.go, alphabet.go
//	                constraints
//	value.go, literal.go
//	                values
//	class.go, object.go, table.go
//	                information objects
//	prelude.go, external.go, embedded.go
//	                what the standards predefine
package check
