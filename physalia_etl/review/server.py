"""Running the review page."""

import gc
import ipaddress
import socket

import uvicorn

from physalia_etl.enrich.language import detect_language
from physalia_etl.errors import UserError
from physalia_etl.pipeline.enrich import current_locator
from physalia_etl.review import access, maps, rendering
from physalia_etl.review.app import create_app
from physalia_etl.store.database import Store


class Server(uvicorn.Server):
    """Listens from the moment that it is made, so that its link works as soon as it is shown."""

    def __init__(self, store: Store, host: str, port: int) -> None:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            self.socket = socket.create_server((host, port), family=family)
        except OSError as error:
            raise UserError(
                f"Cannot listen on {host}, port {port}: {error.strerror}. "
                "If the page is not running already, choose another with --port or --host."
            ) from None
        # Accepted connections inherit this. Without it, replies wait 40 ms for an acknowledgement.
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        address, port = self.socket.getsockname()[:2]
        if ipaddress.ip_address(address).is_unspecified:
            address = "::1" if family == socket.AF_INET6 else access.LOOPBACK
        self.link = access.link(store.settings, address, port)
        # An access log would hold the token.
        config = uvicorn.Config(
            create_app(store), log_level="warning", access_log=False, timeout_graceful_shutdown=5
        )
        super().__init__(config)
        self._store = store

    def run_until_stopped(self) -> None:
        self._warm_up()
        self.run([self.socket])

    def _warm_up(self) -> None:
        """Load now what the first post, answer and search would otherwise wait for."""
        detect_language("Uma caravela apareceu na praia hoje de manhã")
        with self._store.engine.connect() as connection:
            locator = current_locator(connection)
        place = locator.locate("Caravela em Ubatuba", None)
        locator.search("Ubatuba")
        maps.place_map(maps.view_of_place(place, 100, 100), None, 0)
        rendering.compile_templates()
        # Otherwise a request now and then waits 100 ms while the collector walks the gazetteer.
        gc.freeze()
