// Package extract takes ASN.1 modules out of specifications as they are published: plain
// files, Word documents, zip archives, text exports and RFCs.
//
// [Load] returns a [Source] for each document that has a module. It works in four steps:
//
//  1. Find the files, in folders and in archives (load.go, document.go). One limit
//     covers all the bytes that are read (budget.go).
//  2. Turn each into UTF-8 text (document.go, docx.go).
//  3. Read that line by line, and recognise page headers, footers and ASN1START markers
//     (lines.go). Tell code from comments and strings, and undo what a word processor did
//     to hyphens and dots (lexer.go).
//  4. Find each module's header (header.go), and copy the module up to its END (modules.go,
//     outline.go). Leave out any English between its definitions (prose.go).
//
// Text that is left out is blanked, and not removed. So a line and column in the result are
// the same as in the document, and the parser's errors point into what the user has.
//
// Telling ASN.1 from English takes heuristics. Where they leave doubt the text stays, and
// the parser reports it. That is better than to drop a part of a definition in silence.
package extract
