// Package syntax parses the ASN.1 notation of X.680 to X.683 into a syntax tree.
//
// [Parse] takes a [File] and returns its modules. A [Module] is a list of
// assignments, and each [Assignment] holds a [Type], a [Class] or a [Value]. The
// tree records what was written and where. It resolves no name: that is the work
// of package check.
//
// # Fragments
//
// ASN.1 cannot be parsed in one pass. What braces mean depends on names that may
// be defined later, or in another module. {a b} can be a SEQUENCE value, an OBJECT
// IDENTIFIER, or an object in the syntax that its class defines. So the parser
// only finds the closing brace, and keeps the tokens as a [Fragment]. Package
// check calls one of the fragment's methods once it knows what to expect. Actual
// parameters are kept in the same way.
//
// # Errors
//
// Published specifications have mistakes, and one mistake must not hide the next,
// nor cost more than the definition that has it. On a syntax error the parser
// adds it to an [Errors] list, and unwinds by a panic to one of three places:
//
//   - the list in braces that it is in, where it goes on with the next item;
//   - the assignment, after which it goes on at the next line that has "::=";
//   - the module's header, EXPORTS or IMPORTS, after which it goes on with the body.
//
// The panic never leaves the package. An assignment that failed stays in the tree
// with only its name and its errors, so that its users are not reported as well.
//
// Nesting is limited to [MaxDepth], so no input overflows the stack.
//
// # Files
//
//	source.go      files and positions
//	errors.go      errors and their severities
//	ast.go         the tree
//	lexer.go       text to tokens
//	parser.go      what all parts of the parser use: look-ahead, lists, unwinding
//	module.go      headers, imports and assignments
//	recovery.go    finding the next assignment after an error
//	type.go, value.go, constraint.go, class.go
//	               one part of the grammar each
//	fragment.go    parsing on behalf of package check
package syntax
