"""A reverse proxy on loopback that serves a mixviz server under a path prefix, and only there."""

import select
import socket
import socketserver
import threading
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit


@contextmanager
def stripping_proxy(url, prefix):
    target = "127.0.0.1", urlsplit(url).port

    class Handler(socketserver.StreamRequestHandler):
        rbufsize = 0

        def handle(self):
            method, _, rest = self.rfile.readline().decode().partition(" ")
            if not rest.startswith(f"{prefix}/"):
                self.wfile.write(b"HTTP/1.1 404 Not Found\r\nConnection: close\r\n\r\n")
                return
            head = f"{method} {rest.removeprefix(prefix)}".encode()
            while (line := self.rfile.readline()).strip():
                head += line.replace(b"keep-alive", b"close")  # One request a connection.
            with socket.create_connection(target) as server, suppress(OSError):
                server.sendall(head + b"\r\n")
                other = {server: self.request, self.request: server}
                while data := (ready := select.select(other, [], [])[0][0]).recv(1 << 16):
                    other[ready].sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as proxy:
        proxy.daemon_threads = True
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{proxy.server_address[1]}{prefix}"
        proxy.shutdown()
