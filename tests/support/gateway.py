"""TLS and SASL PLAIN in front of a test broker that has neither."""

import socket
import socketserver
import ssl
import struct
import threading
from contextlib import contextmanager, suppress

import trustme

_SASL_HANDSHAKE, _SASL_AUTHENTICATE, _AUTHENTICATION_FAILED = 17, 36, 58


def _read_frame(file):
    size = file.read(4)
    if len(size) < 4:
        raise ConnectionError
    return file.read(int.from_bytes(size))


def _framed(body):
    return len(body).to_bytes(4) + body


@contextmanager
def gateway(folder, broker_port, username, password):
    """Yields the port, and the file of the authority that signed its certificate."""
    authority = trustme.CA()
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(folder / "ca.pem")

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            with (
                suppress(OSError),
                context.wrap_socket(self.request, server_side=True) as client,
                socket.create_connection(("127.0.0.1", broker_port)) as broker,
            ):
                self.relay(client, broker)

        def relay(self, client, broker):
            requests, replies = client.makefile("rb"), broker.makefile("rb")
            authenticated = False
            while True:
                request = _read_frame(requests)
                key, version = struct.unpack_from(">hh", request)
                if key == _SASL_HANDSHAKE:
                    reply = request[4:8] + struct.pack(">hih5s", 0, 1, 5, b"PLAIN")
                elif key == _SASL_AUTHENTICATE:
                    authenticated = f"\0{username}\0{password}".encode() in request
                    code = 0 if authenticated else _AUTHENTICATION_FAILED
                    fields = [(">hhi", -1, 0), (">hhiq", -1, 0, 0), (">xhbbqx", 0, 1, 0)][version]
                    reply = request[4:8] + struct.pack(fields[0], code, *fields[1:])
                elif authenticated or key == 18:
                    broker.sendall(_framed(request))
                    # The broker advertises its own port, which would lead clients around us.
                    host = b"127.0.0.1"
                    reply = _read_frame(replies).replace(
                        host + broker_port.to_bytes(4), host + port.to_bytes(4)
                    )
                else:
                    return
                client.sendall(_framed(reply))

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.daemon_threads = True
        port = server.server_address[1]
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield port, folder / "ca.pem"
        finally:
            server.shutdown()
