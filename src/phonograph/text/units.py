"""The names of units and currencies."""

import re
from typing import NamedTuple

from phonograph.text.readings import Readings, join, spell


def parse_table(table: str) -> dict[str, list[str]]:
    """Parse entries such as `kg kgs = kilogram | kilo`, with semicolons or line ends between them."""
    entries = (entry.rsplit("=", 1) for entry in re.split(r"[;\n]", table) if entry.strip())
    return {key: [name.strip() for name in names.split("|")] for keys, names in entries for key in keys.split()}


# A star marks where the plural's "s" goes. A key with a capital matches only so; the others match in any case.
UNITS = parse_table("""
    % pct = percent; ‰ = per mille; ¢ = cent*; ° º deg = degree*
    °c ºc = degree* celsius | degree* | degree* centigrade | degree* C
    °f ºf = degree* fahrenheit | degree* | degree* F
    °n = degree* north; °s = degree* south; °e = degree* east; °w = degree* west
    nm = nanometer*; μm = micrometer* | micron*; mm = millimeter*; cm = centimeter*; m = meter*
    km kms = kilometer*; in = inches; ft = feet; yd yds = yard*; mi = mile*; ha = hectare*
    μg mcg = microgram*; mg = milligram*; g = gram*; kg kgs = kilogram* | kilo*; oz = ounce*; lb lbs = pound*
    ml = milliliter*; cl = centiliter*; dl = deciliter*; l L = liter*; gal = gallon*; qt = quart*
    tsp = teaspoon*; tbsp = tablespoon*; cc = C C | cubic centimeter*
    ns = nanosecond*; μs = microsecond*; ms = millisecond*; s sec secs = second*; min mins = minute*
    h hr hrs = hour*; wk wks = week*; mo mos = month*; yr yrs = year*
    mph = mile* per hour | mile* an hour; kph kmh = kilometer* per hour | kilometer* an hour; kn kt = knot*
    mpg = mile* per gallon; rpm = R P M | revolution* per minute; bpm = beat* per minute; fps = frame* per second
    hz = hertz; khz = kilohertz; mhz = megahertz; ghz = gigahertz; db = decibel*
    W = watt*; mW = milliwatt*; kw = kilowatt*; MW = megawatt*; gw = gigawatt*; kwh = kilowatt hour*
    mwh = megawatt hour*; gwh = gigawatt hour*; V = volt*; mv = millivolt*; kv = kilovolt*; mA = milliamp*
    mah = milliamp hour*; Ω = ohm*; hp = horsepower; kj = kilojoule*; cal = calorie*; kcal = kilocalorie*
    Pa = pascal*; kpa = kilopascal*; mpa = megapascal*; psi = P S I | pound* per square inch; ppm = part* per million
    kb = kilobyte*; mb = megabyte* | meg*; gb = gigabyte* | gig*; tb = terabyte*; px = pixel*; pts = point*
    kbps = kilobit* per second; mbps = megabit* per second; gbps = gigabit* per second
    usd = U S dollar* | dollar*; eur = euro*; gbp = pound*; jpy = yen; cad = canadian dollar*; chf = swiss franc*
""")
_SINGULARS = {"feet": "foot", "inches": "inch", "pence": "penny"}
_POWERS = {"2": "square", "3": "cubic"}


class Currency(NamedTuple):
    """The names of a currency and of its hundredth part, as `inflect` takes them."""

    main: str
    part: str | None = None


CURRENCIES = {
    "$": Currency("dollar*", "cent*"),
    "£": Currency("pound*", "pence"),
    "€": Currency("euro*", "cent*"),
    "¥": Currency("yen"),
    "₩": Currency("won"),
    "₹": Currency("rupee*"),
    "₽": Currency("ruble*"),
    "us$": Currency("U S dollar*", "cent*"),
    "a$": Currency("australian dollar*", "cent*"),
    "c$": Currency("canadian dollar*", "cent*"),
    "hk$": Currency("hong kong dollar*", "cent*"),
    "nz$": Currency("new zealand dollar*", "cent*"),
}


def inflect(name: str, *, is_one: bool) -> str:
    return _SINGULARS.get(name, name).replace("*", "") if is_one else name.replace("*", "s")


def read_unit(text: str, *, is_one: bool) -> Readings:
    """Read a unit such as "kg", "km²" or "m/s"; no readings if it is none."""
    above, slash, below = text.partition("/")
    names = _find_names(above)
    readings = [inflect(name, is_one=is_one) for name in names]
    if not slash:
        # The singular serves before a noun: "a 5 kg bag".
        others = [inflect(name, is_one=True) for name in names[:1]]
        return readings + others + ([spell(text)] if names and text.isalpha() else [])
    is_rate = (names or not above) and (below.isalpha() or _find_names(below))
    return join(readings or "", read_rate(below)) if is_rate else []


def read_rate(text: str) -> Readings:
    """Read what follows the slash of "$20/mo"."""
    name = inflect(next(iter(_find_names(text)), text), is_one=True)
    return [f"per {name}", f"{'an' if name.startswith(('hour', *'aeio')) else 'a'} {name}"]


def _find_names(text: str) -> list[str]:
    symbol, power = (text[:-1].removesuffix("^"), text[-1]) if text.endswith(tuple(_POWERS)) else (text, "")
    # "5M" and "5G" are not meters and grams.
    names = UNITS.get(symbol) or (UNITS.get(symbol.lower(), []) if len(symbol) > 1 else [])
    return [f"{_POWERS[power]} {name}" for name in names] if power else names
