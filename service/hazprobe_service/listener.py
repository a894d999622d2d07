"""The API's socket. The launcher tries it first, so this module imports little."""

import errno
import ipaddress
import socket

from hazprobe_jobs.settings import Settings, SetupError


def bind(settings: Settings) -> socket.socket:
    """Bind the configured address, without listening yet. Without keys it must be a loopback address."""
    try:
        found = socket.getaddrinfo(settings.host, settings.port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError) as error:
        raise SetupError(
            f"HAZPROBE_HOST: {settings.host} is not an address of this machine ({error})"
        ) from None
    family, kind, protocol, _, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
    if not settings.api_keys and not ipaddress.ip_address(address[0]).is_loopback:
        raise SetupError(
            f"HAZPROBE_HOST is {settings.host}, which is not a loopback address; "
            "to serve other machines, set HAZPROBE_API_KEYS to owner:key"
        )
    listener = socket.socket(family, kind, protocol)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind(address)
    except OSError as error:
        listener.close()
        if error.errno == errno.EADDRINUSE:
            raise SetupError(f"port {settings.port} is in use; set HAZPROBE_PORT to another") from None
        raise SetupError(
            f"cannot listen on {settings.host}, port {settings.port}: {error.strerror}"
        ) from None
    return listener
