"""Made-up values that suit a property's format or name. Addresses are all reserved for examples."""

from __future__ import annotations

import re
from typing import Any

URLS = ("https://example.com/", "https://example.org/", "https://example.net/")
EMAILS = ("user@example.com", "other@example.com", "third@example.com")
HOSTS = ("example.com", "example.org", "example.net")
_DAYS = ("2026-01-15", "2026-01-16", "2026-01-17")
_MOMENTS = tuple(f"{day}T12:00:00Z" for day in _DAYS)
_UUIDS = tuple(f"00000000-0000-4000-8000-00000000000{number}" for number in range(3))
_ADDRESSES = ("192.0.2.1", "192.0.2.2", "192.0.2.3")
_LATITUDES, _LONGITUDES = (51.5074, 48.8566, 52.52), (-0.1278, 2.3522, 13.405)

FORMATS: dict[str, tuple[str, ...]] = {
    "date": _DAYS,
    "date-time": _MOMENTS,
    "time": ("12:00:00Z", "13:00:00Z", "14:00:00Z"),
    "duration": ("PT1H", "PT2H", "PT3H"),
    "ipv4": _ADDRESSES,
    "ipv6": ("2001:db8::1", "2001:db8::2", "2001:db8::3"),
    **dict.fromkeys(("email", "idn-email"), EMAILS),
    **dict.fromkeys(("hostname", "idn-hostname"), HOSTS),
    **dict.fromkeys(("uri", "url", "iri", "uri-reference"), URLS),
    **dict.fromkeys(("uuid", "uuid4", "guid"), _UUIDS),
}


def _by_word(table: dict[str, tuple[Any, ...]]) -> dict[str, tuple[Any, ...]]:
    return {word: values for words, values in table.items() for word in words.split()}


def _pair(template: str) -> tuple[str, ...]:
    return tuple(template.replace("NAME", name) for name in ("Beta", "Gamma"))


_NOTATIONS = _by_word(
    {
        "sql": ("SELECT 1", "SELECT 2", "SELECT 3"),
        "json": ('{"a": 1}', '{"a": 2}', '{"a": 3}'),
        "csv": ("name,value\nAlpha,1\nBeta,2", "name,value\nAlpha,3\nBeta,1"),
        "html": ("<p>Alpha</p>", "<p>Beta</p>"),
        "mermaid": ("graph TD; A-->B", "graph TD; A-->C"),
        "plantuml": _pair("@startuml\nAlpha -> NAME: Hello\n@enduml"),
        "graphviz": _pair("digraph { Alpha -> NAME }"),
        "markdown": _pair("# Alpha\n\n## NAME\n\n- One\n- Two"),
        "yaml": _pair("title: NAME"),
        "toml": _pair('title = "NAME"'),
        "xml": _pair("<items><item>NAME</item></items>"),
        "svg": _pair(
            '<svg xmlns="http://www.w3.org/2000/svg" width="120" height="60" viewBox="0 0 120 60">'
            '<rect width="120" height="60" fill="#9cf"/><text x="10" y="35">NAME</text></svg>'
        ),
        "geojson": _pair(
            '{"type": "FeatureCollection", "features": [{"type": "Feature", "properties": {"name": "NAME"}, '
            '"geometry": {"type": "Point", "coordinates": [-0.1278, 51.5074]}}]}'
        ),
        "latex": ("x^2 + y^2 = z^2", "a + b = c"),
        "smiles": ("CCO", "c1ccccc1"),
        "fen": (
            "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1",
            "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq - 0 1",
        ),
        "pgn": ("1. e4 e5 2. Nf3 Nc6", "1. d4 d5 2. c4 e6"),
        "cron": ("0 9 * * 1", "30 6 * * *"),
    }
)
_CARRIERS = {
    *("body", "code", "content", "data", "definition", "diagram", "document", "expression"),
    *("input", "markup", "notation", "source", "spec", "string", "syntax", "text"),
}
"""Such a name says that a text is written in some notation, and not in which."""
_TEXTS = _NOTATIONS | _by_word(
    {
        "city town location place destination origin": ("London", "Paris", "Berlin"),
        "address": ("Trafalgar Square, London", "Place de la Concorde, Paris", "Alexanderplatz, Berlin"),
        "country": ("France", "Germany", "Japan"),
        "countrycode": ("US", "GB", "FR"),
        "statecode": ("CA", "NY", "TX"),
        "zip zipcode postalcode postcode": ("10001", "94103", "60601"),
        "airport iata": ("LHR", "CDG", "JFK"),
        "url uri link href website endpoint": URLS,
        "email emailaddress recipient": EMAILS,
        "domain host hostname": HOSTS,
        "ip ipaddress": _ADDRESSES,
        "phone phonenumber": ("+12025550100", "+12025550101", "+12025550102"),
        "uuid guid": _UUIDS,
        "date day since until checkin checkout deadline": _DAYS,
        "datetime timestamp at": _MOMENTS,
        "time": ("12:00", "13:00", "14:00"),
        "month": ("2026-01", "2026-02", "2026-03"),
        "year": ("2024", "2025", "2026"),
        "timezone tz": ("Europe/London", "America/New_York", "Asia/Tokyo"),
        "locale": ("en-US", "fr-FR", "de-DE"),
        "language lang": ("en", "fr", "de"),
        "currency": ("USD", "EUR", "GBP"),
        "ticker symbol stock": ("AAPL", "MSFT", "GOOG"),
        "color colour hex": ("#336699", "#cc6633", "#339966"),
        "latitude lat": tuple(map(str, _LATITUDES)),
        "longitude lon lng": tuple(map(str, _LONGITUDES)),
        "version": ("1.0.0", "1.1.0", "2.0.0"),
        "label category title": ("Alpha", "Beta", "Gamma"),
        "expression formula": ("1 + 2", "2 * 3", "8 / 2"),
    }
)
_NUMBERS = _by_word(
    {
        "latitude lat": _LATITUDES,
        "longitude lon lng": _LONGITUDES,
        "south minlat": (51.4,),
        "north maxlat": (51.6,),
        "west minlon minlng": (-0.3,),
        "east maxlon maxlng": (0.1,),
        "year": (2024, 2025, 2026),
        "zoom": (10, 11, 12),
        "width": (640, 480),
        "height": (480, 360),
        "limit count pagesize perpage maxresults topk": (5, 3, 4),
        "amount price cost budget total value": (100, 250, 175),
        "age": (30, 40, 50),
        "percent percentage": (25, 40, 35),
        "timestamp": (1768478400, 1768564800, 1768651200),
    }
)
_TUPLES = _by_word(
    {
        "coordinate coord center centre point position lnglat lonlat": tuple(
            zip(_LONGITUDES, _LATITUDES, strict=True)
        ),
        "latlng latlon": tuple(zip(_LATITUDES, _LONGITUDES, strict=True)),
        "bbox boundingbox": ((-0.3, 51.4, 0.1, 51.6), (2.2, 48.8, 2.5, 48.9)),
    }
)
_FILLERS = {"name", "code", "str", "string", "iso", "list", "from", "to", "start", "end", "a", "b"}
_LATER = {"end", "to", "until", "destination", "target", "return", "checkout", "out", "before", "b", "second"}
_VAGUE = {
    "q",
    "query",
    "search",
    "input",
    "value",
    "name",
    "id",
    "from",
    "to",
    "start",
    "end",
    "source",
    "target",
}
_DATE_PARTS = {"YYYY": "2026", "MM": "01", "DD": "{day}", "HH": "{hour}", "SS": "00"}


def sample_texts(name: str, description: str) -> tuple[str, ...]:
    opening = description[:500]
    if layout := re.search(r"(?i)(?<![a-z])(?:YYYY|DD|MM|HH)(?:[-/.:T ]?(?:YYYY|MM|DD|HH|SS))+Z?", opening):
        return tuple(_filled(layout[0].upper(), step) for step in range(3))
    if notation := notation_of(name, opening):
        return _NOTATIONS[notation]
    named = _looked_up(_TEXTS, name)
    if re.search(r"(?i)ISO.?8601|RFC.?3339", opening) and named != _DAYS:
        return FORMATS["duration"] if "duration" in f"{name} {opening}".lower() else _MOMENTS
    if re.search(r"(?i)\b(?:code|ISO|two.letter|2.letter)\b", opening):
        named = _looked_up(_TEXTS, f"{name}_code") or named
    if "IATA" in opening:
        return _TEXTS["iata"]
    if named or not _VAGUE.issuperset(_words(name)):
        return named
    # A name such as `query` says nothing, but its description may open with what it is.
    telling = (word for word in _words(opening)[:6] if len(word) > 2)
    return next((_TEXTS[word] for word in telling if word in _TEXTS), ())


def notation_of(name: str, description: str) -> str | None:
    """For a name such as `toml_text` or `source`: the first notation that it or its description names."""
    words = _words(name)
    if not words or words[-1] not in _CARRIERS:
        return None
    said = re.findall(r"[a-z]+", description.lower())
    return next((word for word in (*words, *said) if word in _NOTATIONS), None)


def sample_numbers(name: str) -> tuple[float, ...]:
    return _looked_up(_NUMBERS, name)


def sample_tuples(name: str) -> tuple[tuple[float, ...], ...]:
    """For an array whose numbers each have a meaning of their own."""
    return _looked_up(_TUPLES, name)


def comes_second(name: str) -> bool:
    """Whether the name is that of the far end of a range or a journey."""
    return not _LATER.isdisjoint(_words(name))


def _words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]


def _looked_up(table: dict[str, tuple[Any, ...]], name: str) -> tuple[Any, ...]:
    """By the name's last words, which say what it is: `city_id` is no city."""
    words = _words(name)
    while words:
        for ending in ("".join(words[-2:]), words[-1]):
            for form in (ending, re.sub(r"ies$", "y", ending), re.sub(r"(?<=ss)es$|s$", "", ending)):
                if form in table:
                    return table[form]
        if words.pop() not in _FILLERS:
            break
    return ()


def _filled(layout: str, step: int) -> str:
    text = re.sub("|".join(_DATE_PARTS), lambda part: _DATE_PARTS[part[0]], layout.replace(":MM", ":00"))
    return text.format(day=15 + step, hour=12 + step)
