package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/charset"
	"github.com/busyhour/busyhour/internal/workload/codec"
	"github.com/busyhour/busyhour/internal/yamltree"
	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/binary"
)

func megacoCommand() *cobra.Command {
	return parentCommand("megaco", "Convert H.248 messages between encodings, and measure the encodings",
		"  busyhour megaco convert --to pretty trace.pcap\n  busyhour megaco bench",
		megacoConvertCommand(), megacoBenchCommand(), megacoMstoneCommand())
}

// megacoFlags say how to read H.248 messages.
type megacoFlags struct {
	from, dialect, dictionary string
	ports                     []uint
	limits                    megaco.Limits
}

func (f *megacoFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.from, "from", "",
		"the input's `ENCODING`, or hex, base64, raw or pcap (default detected from its content)")
	flags.StringVar(&f.dialect, "dialect", "",
		"the `DIALECT` of the encodings: standard (the default), or otp to match Erlang/OTP byte for byte")
	flags.StringVar(&f.dictionary, "dictionary", "",
		"a YAML or JSON `FILE` that gives the binary ids of more packages, terminations and digit maps")
	flags.UintSliceVar(&f.ports, "port", nil, "in a capture, also look for H.248 on this `PORT`, besides 2944 and 2945")
	f.limits.MaxSize = megaco.DefaultMaxSize
	flags.Var((*sizeFlag)(&f.limits.MaxSize), "max-size", "allow messages up to this `SIZE` after decompression, such as 4MiB")
	flags.Var((*sizeFlag)(&f.limits.MaxMemory), "max-memory", maxMemoryUsage)
	flags.IntVar(&f.limits.MaxDepth, "max-depth", megaco.DefaultMaxDepth, "allow at most `N` levels of nesting")
	setGroup(cmd, inputGroup, "from", "dialect", "dictionary", "port")
	setGroup(cmd, limitGroup, "max-size", "max-memory", "max-depth")
}

func findEncoding(flag, name string) (*codec.Encoding, error) {
	e := codec.Find(name)
	if e == nil {
		return nil, usagef("%s %q is no encoding; choose from %s, json", flag, name, codec.Names())
	}
	return e, nil
}

// source returns a reader of messages that follows the flags, and reports bad input to out.
func (f *megacoFlags) source(out *messageOutput) (s *codec.Source, err error) {
	s = &codec.Source{Ports: f.ports, EitherDialect: f.dialect == "", OnError: out.report, Warn: out.warn}
	s.Option.Limits = f.limits
	if f.limits.MaxDepth < 1 {
		return nil, usagef("--max-depth must be 1 or more")
	}
	switch strings.ToLower(f.dialect) {
	case "", "standard":
	case "otp":
		s.Option.Dialect = binary.OTP
	default:
		return nil, usagef("--dialect %q is neither standard nor otp", f.dialect)
	}
	if err := f.applyFrom(s); err != nil {
		return nil, err
	}
	if f.dictionary != "" {
		s.Option.Dictionary, err = loadDictionary(f.dictionary)
	}
	return s, err
}

// applyFrom applies --from, which names either a format of file or an encoding of H.248.
func (f *megacoFlags) applyFrom(s *codec.Source) error {
	if f.from == "" {
		return nil
	}
	err := s.Format.Set(f.from)
	if err != nil {
		s.From, err = findEncoding("--from", f.from)
	}
	return err
}

func loadDictionary(path string) (*binary.Dictionary, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(charset.NewReader(file))
	if err != nil {
		return nil, err
	}
	var definitions binary.Definitions
	// An ID such as 0x00000001 is octets, and must not be read as the number 1.
	asWritten := yaml.CustomUnmarshaler(func(s *string, b []byte) error {
		*s, _, _ = strings.Cut(strings.TrimSpace(string(b)), " #")
		*s = strings.Trim(strings.TrimSpace(*s), `"'`)
		return nil
	})
	if err := yaml.UnmarshalWithOptions([]byte(yamltree.Tidy(string(data))), &definitions, yaml.DisallowUnknownField(), asWritten); err != nil {
		var placed yaml.Error
		if errors.As(err, &placed) && placed.GetToken() != nil {
			at := placed.GetToken().Position
			return nil, fmt.Errorf("%s:%d:%d: %s", path, at.Line, at.Column, placed.GetMessage())
		}
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	dictionary, err := binary.NewDictionary(definitions)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return dictionary, nil
}

// readMegaco reads the messages of files, of folders, and of standard input.
func readMegaco(s *codec.Source, paths []string, out *messageOutput) {
	for _, path := range paths {
		if path == stdinName {
			s.Read(out.flushBeforeReads(os.Stdin), "stdin")
		} else {
			readMegacoTree(s, path, out)
		}
	}
}

// readMegacoTree reads one file, or all the files under a folder that are not hidden.
func readMegacoTree(s *codec.Source, root string, out *messageOutput) {
	if info, err := os.Stat(root); err == nil && info.IsDir() {
		root += string(filepath.Separator) // so that WalkDir follows a link to a folder
	}
	files := 0
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		hidden := path != root && strings.HasPrefix(entry.Name(), ".")
		if hidden && entry.IsDir() {
			return fs.SkipDir
		}
		if hidden || entry.IsDir() {
			return nil
		}
		files++
		file, err := os.Open(path)
		if err != nil {
			out.report(err)
			return nil
		}
		defer file.Close()
		s.Read(file, path)
		return nil
	})
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		out.report(fmt.Errorf("%s: %w", pathErr.Path, pathErr.Err))
	} else if files == 0 {
		out.report(fmt.Errorf("%s: the folder has no files", root))
	}
}
