// Package extract takes ASN.1 modules out of specifications as they are
// published: plain files, Word documents, zip archives, text exports and RFCs.
//
// A document becomes UTF-8 text (document.go, docx.go), which is then read line
// by line (lines.go) to find the modules (modules.go). All else is blanked, not
// removed, so a position in the result is a position in the document. Telling
// ASN.1 from English is a matter of rules of thumb (prose.go); where they leave
// doubt the text stays, for the parser to report.
package extract

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// A Source is the ASN.1 of one document.
type Source struct {
	// Name is the document's path. That of a member of an archive goes on from
	// the archive's, as in 38331.zip/38331.docx.
	Name string
	// Text is UTF-8 with "\n" line ends. In a Word document a paragraph is a line.
	Text string

	// IsDocument says that the ASN.1 stood among prose, and not in a source file.
	IsDocument bool
	// Folder is the one that was named, or else the one that holds the file that was.
	Folder string
}

// Load reads each path, a file or a folder. A folder is read recursively in
// order of name, and a file that is reached twice is read once.
func Load(paths ...string) ([]Source, error) {
	return load(hostFiles, paths)
}

// LoadFS is [Load] for paths in fsys.
func LoadFS(fsys fs.FS, paths ...string) ([]Source, error) {
	cleaned := make([]string, len(paths))
	for i, p := range paths {
		cleaned[i] = path.Clean(p)
	}
	return load(files{FS: fsys, join: path.Join, identity: path.Clean}, cleaned)
}

// files is a file system with its own way to spell paths.
type files struct {
	fs.FS
	join     func(elem ...string) string
	identity func(name string) string // equal for two names of one file
}

var hostFiles = files{FS: hostFS{}, join: filepath.Join, identity: realPath}

// hostFS opens any path of the operating system, which os.DirFS does not.
type hostFS struct{}

func (hostFS) Open(name string) (fs.File, error)     { return os.Open(name) }
func (hostFS) Stat(name string) (fs.FileInfo, error) { return os.Stat(name) }

func realPath(name string) string {
	if abs, err := filepath.Abs(name); err == nil {
		name = abs
	}
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		name = resolved
	}
	return name
}

type loader struct {
	files   files
	budget  *budget
	found   map[string]bool // by identity: whether what was read there held ASN.1
	sources []Source
	named   string // the identity of the folder that was named, or of the one that holds the file

	unreadable error // about the last document that was passed over
}

func load(files files, paths []string) ([]Source, error) {
	if len(paths) == 0 {
		return nil, errors.New("no specification given: name a file or a folder")
	}
	budget, err := newBudget()
	if err != nil {
		return nil, err
	}
	l := loader{files: files, budget: budget, found: map[string]bool{}}
	for _, name := range paths {
		l.unreadable = nil
		l.named = files.identity(name)
		found, err := l.visit(name, named)
		switch {
		case err != nil:
			return nil, err
		case !found && l.unreadable != nil:
			return nil, l.unreadable
		case !found:
			return nil, fmt.Errorf("%s: no ASN.1 module found; expected a text file, .docx or .zip "+
				"that holds \"Name DEFINITIONS ::= BEGIN\"", name)
		}
	}
	return l.sources, nil
}

// An origin tells how a file was reached, and so how much is expected of it.
type origin int

const (
	named      origin = iota // by the user: it must be a specification
	discovered               // in a folder or an archive: it may be anything
)

// visit loads a file or a folder, and reports whether it holds any ASN.1.
func (l *loader) visit(name string, from origin) (found bool, err error) {
	info, err := fs.Stat(l.files.FS, name)
	if err != nil {
		if from == discovered && !hasASN1Extension(name) {
			return false, nil // a dangling link
		}
		return false, fileError(name, err)
	}
	id := l.files.identity(name)
	if found, seen := l.found[id]; seen {
		return found, nil
	}
	if from == named && !info.IsDir() {
		l.named = l.files.identity(l.files.join(name, ".."))
	}
	l.found[id] = false // ends a cycle of links
	switch {
	case info.IsDir():
		found, err = l.folder(name)
	case from == named || info.Mode().IsRegular():
		found, err = l.file(name, info.Size(), from)
	}
	l.found[id] = found
	return found, err
}

func (l *loader) folder(name string) (found bool, err error) {
	entries, err := fs.ReadDir(l.files.FS, name)
	if err != nil {
		return false, fileError(name, err)
	}
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	for _, base := range candidates(names) {
		ok, err := l.visit(l.files.join(name, base), discovered)
		if err != nil {
			return false, err
		}
		found = found || ok
	}
	return found, nil
}

func (l *loader) file(name string, size int64, from origin) (found bool, err error) {
	f, err := l.files.Open(name)
	if err != nil {
		return false, fileError(name, err)
	}
	defer f.Close()
	before := len(l.sources)
	err = l.document(name, f, size, from, 0)
	return len(l.sources) > before, err
}

// fileError puts the name first, as every error about a file does.
func fileError(name string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", name, err)
}

func extension(name string) string { return strings.ToLower(path.Ext(name)) }

func hasASN1Extension(name string) bool {
	ext := extension(name)
	return ext == ".asn" || ext == ".asn1"
}

// candidates returns those of the slash-separated names that may be specifications.
func candidates(names []string) []string {
	stem := func(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }
	converted := map[string]bool{}
	for _, name := range names {
		if ext := extension(name); ext == ".docx" || ext == ".txt" || hasASN1Extension(name) {
			converted[stem(name)] = true
		}
	}
	var kept []string
	for _, name := range names {
		ext := extension(name)
		superseded := (ext == ".doc" || ext == ".rtf") && converted[stem(name)]
		if !superseded && !isClutter(name) {
			kept = append(kept, name)
		}
	}
	return kept
}

// isClutter tells the files that are no specification even if they quote a
// module: hidden files, editors' locks and backups, notes, programs and data.
func isClutter(name string) bool {
	base := strings.ToLower(path.Base(name))
	for _, prefix := range []string{".", "~$", "#", "__macosx"} {
		if strings.HasPrefix(base, prefix) {
			return true
		}
	}
	switch ext := path.Ext(base); ext {
	case ".bak", ".orig", ".rej", ".swp", ".diff", ".patch", ".json", ".jsonl",
		".go", ".c", ".h", ".cc", ".cpp", ".py", ".rs", ".java", ".erl", ".hrl", ".sh":
		return true
	default:
		return strings.HasSuffix(base, "~") || strings.TrimSuffix(base, ext) == "readme" && !hasASN1Extension(base)
	}
}
