// Package port sets TCP ports aside for servers that start later, or start again.
package port

import (
	"fmt"
	"net"
	"net/netip"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// Reservation is a socket that is bound but does not listen. The kernel then gives its port to no other connection or
// to a server that asks for any port, while a server that names the port can still listen on it.
type Reservation struct {
	Addr   netip.AddrPort
	socket *os.File
}

// Loopback is a port on 127.0.0.1; 0 stands for any.
func Loopback(port uint16) netip.AddrPort {
	return netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), port)
}

// Reserve sets addr aside, choosing a port if addr's is 0. It fails if a server listens there.
func Reserve(addr netip.AddrPort) (*Reservation, error) {
	family, want := unix.AF_INET6, unix.Sockaddr(&unix.SockaddrInet6{Addr: addr.Addr().As16(), Port: int(addr.Port())})
	if addr.Addr().Is4() {
		family, want = unix.AF_INET, &unix.SockaddrInet4{Addr: addr.Addr().As4(), Port: int(addr.Port())}
	}
	fd, err := unix.Socket(family, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	socket := os.NewFile(uintptr(fd), "reserved port")
	port, err := bind(fd, want)
	if err != nil {
		socket.Close()
		return nil, fmt.Errorf("listen on %s: %w", addr, err)
	}
	return &Reservation{Addr: netip.AddrPortFrom(addr.Addr(), port), socket: socket}, nil
}

func bind(fd int, want unix.Sockaddr) (uint16, error) {
	if err := unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_REUSEADDR, 1); err != nil {
		return 0, err
	}
	if err := unix.Bind(fd, want); err != nil {
		return 0, err
	}
	bound, err := unix.Getsockname(fd)
	switch bound := bound.(type) {
	case *unix.SockaddrInet4:
		return uint16(bound.Port), nil
	case *unix.SockaddrInet6:
		return uint16(bound.Port), nil
	default:
		return 0, err
	}
}

// Release gives the port back.
func (r *Reservation) Release() { r.socket.Close() }

// Listening reports whether a server accepts connections on addr.
func Listening(addr netip.AddrPort) bool {
	conn, err := net.DialTimeout("tcp", addr.String(), time.Second)
	if err == nil {
		conn.Close()
	}
	return err == nil
}
