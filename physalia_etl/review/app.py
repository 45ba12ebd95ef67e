"""The review page's web application."""

from fastapi import FastAPI

from physalia_etl.review import access
from physalia_etl.review.guard import HEALTH_PATH, Guard
from physalia_etl.store.database import Store


def create_app(store: Store) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.add_middleware(Guard, token=access.token(store.settings))
    app.get(HEALTH_PATH)(lambda: {"status": "ok"})
    return app
