"""Redis servers and sentinels on loopback, and an address that can be made to lead to another."""

import shutil
import socket
import subprocess
import threading
from contextlib import ExitStack, suppress

import redis

from tests.live.service import eventually, free_port


class Servers(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self._folder, self.processes = folder, {}

    def start(self, *lines, password=None, sentinel=False, tls=None):
        """Start a server with these lines of configuration, and return a client of it."""
        port = free_port()
        (folder := self._folder / f"redis-{port}").mkdir()
        lines = [*lines, "bind 127.0.0.1", f"port {0 if tls else port}"]
        if password:
            lines.append(f'requirepass "{password}"')
        if not sentinel:
            lines += ['save ""', "repl-diskless-sync-delay 0", f'masterauth "{password or ""}"']
        if tls:
            lines += [f"tls-{name}-file {tls}" for name in ("cert", "key", "ca-cert")]
            lines += [f"tls-port {port}", "tls-replication yes", "tls-auth-clients no"]
        (folder / "conf").write_text("\n".join(lines))
        program = shutil.which("redis-server") or shutil.which("valkey-server")
        command = [program, "conf", *["--sentinel"] * sentinel]
        process = self.enter_context(subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL))
        self.callback(process.kill)
        self.processes[port] = process
        client = redis.Redis(
            "127.0.0.1", port, password=password, ssl=bool(tls), ssl_ca_certs=tls, retry=None
        )
        client.port = port
        eventually(client.ping)
        return client

    def pair(self, *lines, **options):
        """Start a primary, and a replica that has caught up with it."""
        primary = self.start(*lines, **options)
        replica = self.start(*lines, f"replicaof 127.0.0.1 {primary.port}", **options)
        eventually(lambda: replica.info("replication")["master_link_status"] == "up")
        return primary, replica

    def certificate(self):
        """Make one file with a key and its own certificate, for 127.0.0.1."""
        path = self._folder / "certificate.pem"
        command = (
            "openssl req -x509 -nodes -newkey rsa:2048 -subj /CN=made-up -addext subjectAltName=IP:127.0.0.1"
        )
        subprocess.run([*command.split(), "-keyout", path, "-out", path], check=True, capture_output=True)
        return str(path)

    def address(self, server):
        return self.enter_context(Address(server))


class Address:
    """A proxy that sends new connections to its `server`, and leaves the open ones where they are."""

    def __init__(self, server):
        self.server, self._listener = server, socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]

    def __enter__(self):
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *_):
        _close(self._listener)

    def _accept(self):
        with suppress(OSError):
            while True:
                ends = self._listener.accept()[0], socket.create_connection(("127.0.0.1", self.server.port))
                for pair in (ends, ends[::-1]):
                    threading.Thread(target=_carry, args=pair, daemon=True).start()


def _carry(source, target):
    with suppress(OSError):
        target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while data := source.recv(2**16):
            target.sendall(data)
    _close(target)


def _close(end):
    with suppress(OSError):
        end.shutdown(socket.SHUT_RDWR)
    end.close()
