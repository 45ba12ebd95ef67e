"""The media hosts of both sources."""

import io
import random
import time

from PIL import Image

from tests.servers.messages import Reply

HOST = "scontent.cdninstagram.com"


def picture(seed, format="JPEG"):
    """Blotches of colour that no other seed's resemble."""
    noise = Image.frombytes("RGB", (8, 8), random.Random(seed).randbytes(192))
    file = io.BytesIO()
    noise.resize((96, 96), Image.Resampling.BICUBIC).save(file, format)
    return file.getvalue()


class Media:
    def __init__(self):
        self.files = {}

    def link(self, name, content=None, hours_left=104):
        """Host bytes, or a `Reply`, under a link that is signed as Instagram's are."""
        self.files[f"/v/{name}"] = picture(name) if content is None else content
        return f"https://{HOST}/v/{name}?stp=dst-jpg&oe={int(time.time() + hours_left * 3600):X}"

    def answer(self, request):
        if "oe" in request.params and int(request.params["oe"], 16) < time.time():
            return Reply(403, b"URL signature expired")
        found = self.files.get(request.path, Reply(404))
        return found if isinstance(found, Reply) else Reply(200, found)
