"""Requests and replies of the loopback sources."""

import json
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Request:
    """`params` holds the query and the form. `kind` is listing, details, inaturalist or media."""

    host: str
    path: str
    params: dict
    headers: dict

    @property
    def variables(self):
        return json.loads(self.params.get("variables", "{}"))

    @property
    def kind(self):
        if self.host == "www.instagram.com":
            return "details" if "doc_id" in self.params else "listing"
        return "inaturalist" if self.host == "api.inaturalist.org" else "media"


@dataclass(frozen=True)
class Reply:
    """A body that is not bytes is sent as JSON."""

    status: int = 200
    body: object = b""
    headers: dict = field(default_factory=dict)


def failure(status, message, **more):
    return Reply(status, {"status": "fail", "message": message, **more})


def graphql_error(code, message):
    return Reply(
        200, {"data": None, "errors": [{"message": message, "code": code}], "status": "ok"}
    )


def redirect_to(url):
    return Reply(302, headers={"Location": url})


TOO_MANY = Reply(429, b"Too Many Requests")
WAIT = failure(401, "Please wait a few minutes before you try again.", require_login=True)
RATE_LIMITED = graphql_error(1675004, "Rate limit exceeded")
REVOKED = graphql_error(1675002, "execution error")
LOGGED_OUT = failure(403, "login_required")
CHALLENGE = failure(400, "checkpoint_required")
CHANGED = Reply(200, {"status": "ok", "data": {"name": "x", "recent": {"sections": []}}})
