"""Which web pages may call the server, and by which names."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.types import Scope

from twinarc.errors import UsageError

ANY_ORIGIN = "*"
_DEFAULT_PORTS = {"http": 80, "https": 443}


@dataclass(frozen=True)
class Access:
    """The ``origins`` that may call, besides the server's own page, and the server's ``host``."""

    origins: tuple[str, ...] = ()
    host: str = "127.0.0.1"

    @classmethod
    def from_options(cls, origins: Iterable[str], host: str) -> Access:
        return cls(tuple(map(_normal_origin, origins)), host.lower())

    def objection(self, scope: Scope) -> str | None:
        """Why a request is refused, or ``None`` if it is not."""
        headers = Headers(scope=scope)
        if "host" in headers and not self._is_own_host(headers["host"], scope):
            return (
                f"this server is not {headers['host']!r:.80}. Call it as localhost or, behind a "
                "proxy, start it with the proxy's address after --allow-origin."
            )
        if not self._is_allowed_page(headers, scope):
            return (
                "a page from another origin may not call this server. To let it, start the server "
                "with the page's origin after --allow-origin."
            )
        return None

    def _is_own_host(self, header: str, scope: Scope) -> bool:
        """Check ``Host`` on loopback, where any site can point its own name to pass for ours."""
        reached, _ = scope.get("server") or ("", 0)
        if not _is_loopback(reached) or self.host in ("0.0.0.0", "::"):
            return True
        name = _host_name(f"//{header}")
        named = {self.host, *filter(None, map(_host_name, self.origins))}
        return _is_loopback(name) or name in named

    def _is_allowed_page(self, headers: Headers, scope: Scope) -> bool:
        site = headers.get("sec-fetch-site")
        if site == "same-origin":  # the browser's own word, which holds behind any proxy
            return True
        if (origin := headers.get("origin")) is not None:
            is_own = origin.partition("://")[2] == headers.get("host")
            return is_own or origin in self.origins or ANY_ORIGIN in self.origins
        # Images, scripts and links send no Origin. Other clients than browsers send neither.
        opens_page = scope["path"] == "/" and headers.get("sec-fetch-mode") == "navigate"
        return site in (None, "none") or opens_page


def _normal_origin(given: str) -> str:
    """An origin as a browser writes it."""
    if given == ANY_ORIGIN:
        return given
    problem = UsageError(
        f"--allow-origin {given!r} is not an origin. Write a scheme, a host and perhaps a port, "
        "as in https://example.org or http://localhost:3000."
    )
    try:
        url = urlsplit(given.lower().removesuffix("/"))
        port, place = url.port, url.netloc.encode("idna").decode()
    except ValueError:
        raise problem from None
    if not (url.scheme and url.hostname) or url.path or url.query or ANY_ORIGIN in place:
        raise problem
    if port == _DEFAULT_PORTS.get(url.scheme):
        place = place.removesuffix(f":{port}")
    return f"{url.scheme}://{place}"


def _host_name(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""


def _is_loopback(name: str) -> bool:
    try:
        return ip_address(name).is_loopback
    except ValueError:
        return name == "localhost" or name.endswith(".localhost")
