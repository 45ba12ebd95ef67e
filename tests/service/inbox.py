"""One invented file for each reader of field reports."""

from datetime import datetime

from physalia_etl.zone import BRASILIA
from tests.sources.cameras import film, save_photo
from tests.tabular.saving import archive_files, save_csv, save_ods, save_xls, save_zip

COUNTS = ["data", "praia", "cidade", "UF", "nº de caravelas", "queimaduras"]
# How many posts each source has, once the files are imported.
POSTS = {"sheet": 4, "form": 1, "darwin_core": 1, "photo": 2, "whatsapp": 1}
POSTS_BY_SOURCE = """
    SELECT source, count(*) FROM post WHERE source NOT IN ('instagram', 'inaturalist') GROUP BY 1"""


def write_field_reports(folder):
    """Today's count in Matinhos calls for a warning. All else is old, or found nothing."""
    folder.mkdir(exist_ok=True)
    today = f"{datetime.now(BRASILIA):%d/%m/%Y}"
    counted = [today, "Caiobá", "Matinhos", "PR", 150, 4], [today, "Atalaia", "Aracaju", "SE", 0, 0]
    save_csv(folder / "counts.csv", [COUNTS, *counted])
    save_ods(folder / "north.ods", [COUNTS, ["20/10/2023", "Ponta Negra", "Natal", "RN", 3, 0]])
    save_xls(folder / "south.xls", [COUNTS, ["21/01/2023", "Cassino", "Rio Grande", "RS", 7, 0]])
    response = {"Carimbo de data/hora": "2024/03/15 4:05:10 PM GMT-3", "Seu nome": "Ana Lima"}
    response |= {"Município": "Guaratuba", "Você viu caravelas?": "Sim"}
    save_csv(folder / "responses.csv", [response, response.values()], ",")
    record = {"occurrenceID": "urn:invented:7", "scientificName": "Physalia physalis"}
    record |= {"eventDate": "2022-05-01", "decimalLatitude": -23.39, "decimalLongitude": -44.97}
    save_zip(folder / "archive.zip", archive_files([record]))

    save_photo(folder / "phone" / "IMG_0001.jpg", 21)
    tags = {"location": "-25.8412-048.5361/", "creation_time": "2025-11-02T13:30:00Z"}
    (folder / "phone" / "VID_0002.mp4").write_bytes(film([23, 24], tags=tags))
    sent = save_photo(folder / "a.jpg", 22, time=None, point=None)
    chat = "03/02/2025 15:12 - Ana Lima: a.jpg (arquivo anexado)\nCaravelas em Guaratuba\n"
    save_zip(folder / "chat.zip", {"_chat.txt": chat, "a.jpg": sent.read_bytes()})
    sent.unlink()
