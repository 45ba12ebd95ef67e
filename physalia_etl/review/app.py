"""The review page's web application."""

import re
from pathlib import Path
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, FastAPI, Form, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import PlainTextResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from physalia_etl.errors import OutageError, UserError
from physalia_etl.review import access, list_routes, overview_routes, place_routes, post_routes
from physalia_etl.review.guard import COOKIE_SECONDS, HEALTH_PATH, Guard
from physalia_etl.review.turns import Turns
from physalia_etl.review.visitor import LANGUAGE_COOKIE, NAME_COOKIE, Asker, Visitor, tidy_name
from physalia_etl.review.words import Language, RefusalError
from physalia_etl.store.database import Store

_routes = APIRouter()


def create_app(store: Store) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.state.store, app.state.turns = store, Turns()
    app.add_middleware(Guard, token=access.token(store.settings))
    app.include_router(_routes)
    for module in (list_routes, post_routes, place_routes, overview_routes):
        app.include_router(module.routes)
    app.mount("/static", StaticFiles(directory=Path(__file__).parent / "static"))
    for kind in (UserError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _explain)
    return app


@_routes.api_route(HEALTH_PATH, methods=["GET", "HEAD"])
async def health() -> dict[str, str]:
    return {"status": "ok"}


@_routes.get("/name")
def ask_name(visitor: Asker) -> Response:
    return visitor.name_page(back="/")


@_routes.post("/name")
def keep_name(name: Annotated[str, Form()], back: Annotated[str, Form()] = "/") -> Response:
    return _remember(NAME_COOKIE, quote(tidy_name(name), safe=""), back)


@_routes.post("/language")
def keep_language(
    language: Annotated[Language, Form()], back: Annotated[str, Form()] = "/"
) -> Response:
    return _remember(LANGUAGE_COOKIE, language, back)


def _remember(cookie: str, value: str, back: str) -> Response:
    is_our_page = re.fullmatch(r"/([a-z][!-~]*)?", back)
    response = RedirectResponse(back if is_our_page else "/", 303)
    response.set_cookie(cookie, value, COOKIE_SECONDS, httponly=True)
    return response


def _refusal_of_values(error: RequestValidationError) -> RefusalError:
    places = [[part for part in fault["loc"] if isinstance(part, str)] for fault in error.errors()]
    if any(place[0] == "path" for place in places):
        return RefusalError("no_page", 404)
    names = dict.fromkeys(place[-1] for place in places)
    return RefusalError("bad_request", 422, names=", ".join(names))


def _explain(request: Request, error: Exception) -> Response:
    """A page for a person who followed a link, and a line of text for the page's own script."""
    visitor = Visitor(request)
    if isinstance(error, RequestValidationError):
        error = _refusal_of_values(error)
    elif isinstance(error, HTTPException):
        key = "bad_request" if error.status_code == 400 else "no_page"
        error = RefusalError(key, error.status_code, names="body")
    if isinstance(error, RefusalError):
        message, status = visitor.words(error.key, **error.values), error.status
    else:
        message, status = str(error), 503 if isinstance(error, OutageError) else 400
    if "text/html" not in request.headers.get("Accept", ""):
        return PlainTextResponse(message, status)
    response = visitor.page("problem.html", message=message)
    response.status_code = status
    return response
