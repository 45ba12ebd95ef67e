"""Seeded values that parsers meet in the wild, and damage to do to them."""

import json

PIECES = [
    *("\0", "\ud83d", "\udc9c", "\ufeff", "\u202e", "\u200d", "\u2028", "\x85", "\xa0", "\x1c"),
    *("💜", "👩‍👩‍👧", "🇧🇷", "📍", "𝓟𝓻𝓪𝓲𝓪", "ＵＢＡ", "İ", "ß", "ﬁ", "ǆ", "a\u0301\u0301", "水母"),
    *("²", "½", "٣", "①", "１２", "\n", "\r\n", "\r", "\t", " ", "   ", ".", "...", ",", ";", "|"),
    *('"', "'", "\\", "\\u0000", "%s", ":ids", "{}", "[", "]", "(", ")", "<b>", "&amp;", "=1+1"),
    *("#", "@", "#tbt", "#caravelaportuguesa", "#praiadofrances", "@maria.mar", "/", "-", "_", ":"),
    *("Praia do Francês", "praia de ", "Ubatuba", "Santos - SP", "em ", "no ", "BA", "Portugal"),
    *("ontem", "hoje", "há ", " dias", " anos atrás", "semana passada", "verão de ", "sábado"),
    *("dia ", " de ", "fevereiro", "31/02", "29/02/2023", "00/00/0000", "31/12/9999", "1/1/01"),
    *("0001-01-01T00:00+14:00", "9999-12-31T23:59-12:00", "2024-01-15", "T", "25:61", "14h", "Z"),
    *("0", "1", "12", "31", "2024", "9" * 30, "-", "+", "1e999", "nan", "1,5", "1.234", "E+17"),
    *("23°27'S", "°", "-23,45", "-45.06", "90", "180", "NA", "#NOME?", "sim", "ACEITA", "true"),
    *("https://www.instagram.com/p/Abc/", "http://[", "://", "a.jpg", "_UTC", "Cookie: ", "="),
]
NUMBERS = [0, 1, -1, 8, 2**31, 2**63, 10**400, -0.0, 1e308, 1e-320, -23.4, -45.1, 90, 180, 1.7e12]
NUMBERS += [float("nan"), float("inf")]


def words(dice):
    text = "".join(dice.choices(PIECES, k=dice.choice([1, 1, 2, 3, 5, 12])))
    # Repetition is what makes a careless pattern slow.
    return text * (20_000 // len(text)) if dice.random() < 0.002 else text


def value(dice, depth=2):
    kind = dice.randrange(8 if depth else 6)
    if kind < 6:
        return [words(dice), dice.choice(NUMBERS), dice.choice([None, True, False, ""])][kind // 2]
    items = [value(dice, depth - 1) for _ in range(dice.randrange(3))]
    keys = ("id", "name", "text", "node", "url", "username", "lat", words(dice))
    return items if kind == 6 else {dice.choice(keys): item for item in items}


def changed(dice, record):
    """A copy of a JSON value with a few of its parts replaced or left out."""
    copy = json.loads(json.dumps(record))
    slots = list(_slots(copy))
    for parent, key in dice.sample(slots, min(len(slots), dice.randint(1, 3))):
        if isinstance(parent, dict) and dice.random() < 0.2:
            del parent[key]
        else:
            parent[key] = value(dice)
    return copy


def _slots(parent):
    for key, child in parent.items() if isinstance(parent, dict) else enumerate(parent):
        yield parent, key
        if isinstance(child, dict | list):
            yield from _slots(child)


def saved(dice, text):
    """A text's bytes in an encoding that people's programs use, and half the time damaged."""
    encoding = dice.choice(["utf-8"] * 5 + ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
    data = text.encode(encoding, "replace")
    return damaged(dice, data) if dice.random() < 0.5 else data


def damaged(dice, data):
    """Cut short, or with a stretch dropped, doubled, overwritten or added."""
    start = dice.randint(0, len(data))
    end = start + dice.choice([1, 2, 4, 40])
    piece = dice.choice(PIECES).encode(errors="surrogatepass")
    middles = [b"", data[start:end] * 2, dice.randbytes(end - start), piece, b"[" * 2_000]
    if dice.random() < 0.2:
        return data[:start]
    return data[:start] + dice.choice(middles) + data[end:]
