// Package netfault says why a connection failed without saying where it led,
// for errors that callers on other machines read.
package netfault

import (
	"crypto/tls"
	"errors"
	"net"
	"syscall"
)

// Describe returns the kind of a network error, with no host, address or URL.
func Describe(err error) string {
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return "its name does not resolve"
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "its certificate is not trusted"
	}
	if timed, ok := errors.AsType[net.Error](err); ok && timed.Timeout() {
		return "it did not answer in time"
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno.Error()
	}
	return "the connection failed"
}
