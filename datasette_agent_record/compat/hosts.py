"""Refuses a foreign Host header on loopback.

A web page can point its own name at 127.0.0.1 and then read whatever answers there. It cannot
make the browser send an IP address or `localhost` as the name.
"""

from ipaddress import IPv4Address, IPv6Address, ip_address

from agent_record.errors import UserError
from datasette_agent_record.versions import Datasette

PLUGIN = "datasette-agent-record"


def foreign_host(datasette: Datasette, server: str, header: str) -> UserError | None:
    """`server` is the address that the request arrived at."""
    host = _without_port(header)
    if not _is_loopback(server) or not host or _address(host) or _is_loopback(host):
        return None
    allowed = (datasette.plugin_config(PLUGIN) or {}).get("allowed_hosts") or []
    if host in map(_without_port, [allowed] if isinstance(allowed, str) else allowed):
        return None
    return UserError(
        "foreign_host",
        f"This server holds a private record, and does not answer to the name {host!r}.",
        f"For a proxy or tunnel, add the name to allowed_hosts in the settings of the {PLUGIN} "
        "plugin, or run `agent-record serve --allowed-host NAME`.",
    )


def _without_port(host: str) -> str:
    name, colon, port = host.strip().lower().rpartition(":")
    bare = name if colon and port.isdigit() else name + colon + port
    return bare.removeprefix("[").removesuffix("]").removesuffix(".")


def _address(host: str) -> IPv4Address | IPv6Address | None:
    try:
        address = ip_address(host)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def _is_loopback(host: str) -> bool:
    address = _address(host)
    return address.is_loopback if address else host.rpartition(".")[2] == "localhost"
