package httpload

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"os"

	"github.com/busyhour/busyhour/internal/charset"
)

// TLSFiles name the PEM files of a load over HTTPS. Any may be left out.
type TLSFiles struct {
	CACert    string // trusted in place of the system's authorities
	Cert, Key string // of the client; the key may be in the certificate's file
	Insecure  bool   // accept any server
}

// Config reads the files.
func (f TLSFiles) Config() (*tls.Config, error) {
	config := &tls.Config{InsecureSkipVerify: f.Insecure}
	if f.CACert != "" {
		pem, err := readPEM(f.CACert)
		if err != nil {
			return nil, err
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("%s:1:1: there is no PEM certificate in it; "+
				"'openssl x509 -inform der' converts a binary one", f.CACert)
		}
	}
	if f.Cert != "" {
		cert, certErr := readPEM(f.Cert)
		key, keyErr := readPEM(cmp.Or(f.Key, f.Cert))
		if err := cmp.Or(certErr, keyErr); err != nil {
			return nil, err
		}
		pair, err := tls.X509KeyPair(cert, key)
		if err != nil {
			return nil, fmt.Errorf("%s:1:1: %w; --cert and --key should be a PEM certificate and its key", f.Cert, err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

func readPEM(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	const limit = 16 << 20
	return io.ReadAll(io.LimitReader(charset.NewReader(f), limit))
}
