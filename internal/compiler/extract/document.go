package extract

import (
	"archive/zip"
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/flate"

	"github.com/busyhour/busyhour/internal/charset"
)

// maxArchiveDepth allows a .docx in a .zip in a .zip, and one to spare.
const maxArchiveDepth = 4

var (
	errOldWord = errors.New("this is Word's old .doc or .rtf format; save it as .docx in Word, " +
		"or run: soffice --headless --convert-to docx FILE")
	errPDF    = errors.New("this is a PDF; use the Word version, or run: pdftotext -layout FILE")
	errBinary = errors.New("this is not a specification: expected ASN.1 text, a .docx or a .zip")
)

// document loads one file, which lies within depth archives. It recognises the format by
// the content, and not by the name.
func (l *loader) document(name string, r io.Reader, size int64, from origin, depth int) error {
	buffered := bufio.NewReaderSize(r, charset.HeadSize)
	head, _ := buffered.Peek(charset.HeadSize) // an error comes again when the rest is read
	startsWith := func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }
	expected := from == named || hasASN1Extension(name)
	isZip := startsWith("PK\x03\x04") || startsWith("PK\x05\x06")
	isOldWord := startsWith("\xD0\xCF\x11\xE0") || startsWith(`{\rtf`)

	switch {
	case startsWith("%PDF-"):
		return l.skipUnreadable(fileError(name, errPDF), expected)
	case !isZip && !isOldWord && isBinary(head):
		if expected {
			return fileError(name, errBinary)
		}
		return nil
	}

	data, err := l.budget.read(buffered, size)
	switch {
	case err != nil:
		return fileError(name, err)
	case isZip:
		return l.archive(name, data, depth)
	case isOldWord:
		// Word keeps text as Windows-1252 or UTF-16, uncompressed.
		holdsModule := bytes.Contains(bytes.ReplaceAll(data, []byte{0}, nil), []byte(keywordDefinitions))
		return l.skipUnreadable(fileError(name, errOldWord), expected || holdsModule)
	}

	text := decodeText(data)
	source, found := modules(text, false)
	switch {
	case found:
		l.add(name, source)
	case expected && isBrokenModule(name, text):
		l.add(name, Source{Text: text})
	}
	return nil
}

// isBinary reports whether a file that starts with head is not text. NULs that
// only pad the end of a short file do not count.
func isBinary(head []byte) bool {
	if len(head) < charset.HeadSize {
		head = bytes.TrimRight(head, "\x00")
	}
	return bytes.IndexByte(head, 0) >= 0 && charset.UTF16(head) == nil
}

// decodeText returns the text of a document, without the NULs that may pad it.
// Old specifications are often in Windows-1252.
func decodeText(data []byte) string {
	text := charset.FromWindows1252(charset.Decode(data))
	return string(bytes.TrimRight(text, "\x00"))
}

func (l *loader) add(name string, source Source) {
	source.Name = name
	source.Folder = l.namedFolder
	source.IsDocument = source.IsDocument && !hasASN1Extension(name)
	l.sources = append(l.sources, source)
}

// skipUnreadable handles a document in a format that we cannot read. If the document is
// needed, it returns err. Otherwise it keeps err, to report if nothing else is found.
func (l *loader) skipUnreadable(err error, needed bool) error {
	if needed {
		return err
	}
	l.unreadable = err
	return nil
}

// isBrokenModule reports whether text was meant to be a module, though it has no valid
// header. Such a text goes to the parser, which can say what is wrong with it.
func isBrokenModule(name, text string) bool {
	if !hasASN1Extension(name) {
		return strings.Contains(text, "::=") && strings.Contains(text, "BEGIN")
	}
	c := cursor{text: text}
	for !c.done() {
		l := c.next()
		if l.code() != "" {
			return true
		}
	}
	return false
}

// archive loads a Word document, or the members of any other zip file.
func (l *loader) archive(name string, data []byte, depth int) error {
	if depth == maxArchiveDepth {
		return fmt.Errorf("%s: archives are nested more than %d deep; unzip them first", name, maxArchiveDepth)
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // nothing is written to disk
		return fmt.Errorf("%s: the archive is damaged or cut short: %w", name, err)
	}
	archive.RegisterDecompressor(zip.Deflate, flate.NewReader)

	members := map[string]*zip.File{}
	for _, f := range archive.File {
		if isBody, _ := path.Match("word/document*.xml", f.Name); isBody {
			return l.wordDocument(name, f)
		}
		if !f.FileInfo().IsDir() {
			members[f.Name] = f
		}
	}
	for _, member := range candidates(slices.Sorted(maps.Keys(members))) {
		if err := l.member(name+"/"+member, members[member], depth+1); err != nil {
			return err
		}
	}
	return nil
}

// member loads one file of an archive.
func (l *loader) member(name string, f *zip.File, depth int) error {
	r, err := f.Open()
	if err != nil {
		return fileError(name, err)
	}
	defer r.Close()
	return l.document(name, r, int64(f.UncompressedSize64), discovered, depth)
}

// wordDocument loads a .docx, given the member that has its text.
func (l *loader) wordDocument(name string, body *zip.File) error {
	r, err := body.Open()
	if err != nil {
		return fileError(name, err)
	}
	defer r.Close()
	xml, err := l.budget.read(r, int64(body.UncompressedSize64))
	if err != nil {
		return fileError(name, err)
	}
	source, found := modules(wordText(decodeText(xml)), true)
	if found {
		l.add(name, source)
	}
	return nil
}
