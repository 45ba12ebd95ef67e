"""The client for sources that need no login. It never holds the user's cookies."""

from importlib.metadata import version

import httpx


def anonymous_client() -> httpx.Client:
    return httpx.Client(
        headers={"User-Agent": f"physalia-etl/{version('physalia-etl')}"},
        timeout=httpx.Timeout(45, connect=10),
    )
