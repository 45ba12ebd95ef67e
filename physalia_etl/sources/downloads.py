"""Downloading a picture or a video, only over HTTPS and only from the sources' own media hosts."""

import re
import time
from dataclasses import dataclass
from enum import StrEnum
from importlib.metadata import version

import httpx

from physalia_etl.pictures import MAX_PICTURE_BYTES
from physalia_etl.sources.registry import SOURCES
from physalia_etl.words.phrases import say

MAX_REDIRECTS = 3
MAX_SECONDS = 120

_MEDIA_HOST = re.compile("|".join(filter(None, (one.media_hosts for one in SOURCES.values()))))


class Miss(StrEnum):
    """The first two are final. An unreachable host is no fault of the link's."""

    EXPIRED = "expired"
    REFUSED = "refused"
    FAILED = "failed"
    UNREACHABLE = "unreachable"


@dataclass(frozen=True, slots=True)
class Missed:
    kind: Miss
    cause: str


class Downloader:
    """Safe for several threads. A host that is down or asks for a pause is not asked again."""

    def __init__(self, client: httpx.Client, max_bytes: int | None = None) -> None:
        self._client, self._max_bytes = client, max_bytes or MAX_PICTURE_BYTES
        self._down: dict[str, Missed] = {}

    def get(self, link: str) -> bytes | Missed:
        try:
            url = httpx.URL(link)
            for _ in range(MAX_REDIRECTS + 1):
                found = _fault_of(url) or self._down.get(url.host) or self._request(url)
                if not isinstance(found, httpx.URL):
                    return found
                url = found
        except (httpx.InvalidURL, UnicodeError):
            return Missed(Miss.REFUSED, say("download.no_link"))
        return Missed(Miss.REFUSED, say("download.redirects"))

    def _request(self, url: httpx.URL) -> bytes | httpx.URL | Missed:
        try:
            with self._client.stream("GET", url, headers={"Accept-Encoding": "identity"}) as reply:
                status = reply.status_code
                if reply.next_request:
                    return reply.next_request.url
                if status == 200:
                    return _body(reply, self._max_bytes)
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError):
            return self._give_up_on(url.host, say("download.unreachable", host=url.host))
        except httpx.HTTPError as error:
            return Missed(Miss.FAILED, say("download.broke_off", error=type(error).__name__))
        if status == 429:
            return self._give_up_on(url.host, say("download.pause", host=url.host))
        if status in (403, 404, 410):
            return Missed(Miss.EXPIRED, say("download.gone", status=status))
        return Missed(Miss.FAILED, say("download.status", status=status))

    def _give_up_on(self, host: str, cause: str) -> Missed:
        return self._down.setdefault(host, Missed(Miss.UNREACHABLE, cause))


def _fault_of(url: httpx.URL) -> Missed | None:
    if url.scheme != "https" or url.port or url.userinfo or not _MEDIA_HOST.fullmatch(url.host):
        return Missed(Miss.REFUSED, say("download.other_host"))
    # Instagram signs each link with its expiry, in hexadecimal Unix time.
    expiry = url.params.get("oe", "")
    if re.fullmatch(r"[0-9A-Fa-f]{1,16}", expiry) and int(expiry, 16) < time.time():
        return Missed(Miss.EXPIRED, say("download.expired"))
    return None


def _body(reply: httpx.Response, max_bytes: int) -> bytes | Missed:
    deadline = time.monotonic() + MAX_SECONDS
    content = bytearray()
    for chunk in reply.iter_raw():
        content += chunk
        if len(content) > max_bytes:
            return Missed(Miss.REFUSED, say("download.too_large", limit=max_bytes))
        if time.monotonic() > deadline:
            return Missed(Miss.FAILED, say("download.slow", seconds=MAX_SECONDS))
    return bytes(content)


def anonymous_client() -> httpx.Client:
    return httpx.Client(
        headers={"User-Agent": f"physalia-etl/{version('physalia-etl')}"},
        timeout=httpx.Timeout(45, connect=10),
    )
