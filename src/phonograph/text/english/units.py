"""The names of units."""

from phonograph.text.readings import Readings, join, parse_table, spell

# A star marks where the plural's "s" goes. A key with a capital matches only so; the others match in any case.
UNITS = parse_table("""
    % pct = percent; ‰ = per mille; ¢ = cent*; ° deg = degree*; sq = square; cu = cubic; fl = fluid
    °c = degree* celsius | degree* | degree* centigrade | degree* C; °f = degree* fahrenheit | degree* | degree* F
    °n = degree* north; °s = degree* south; °e = degree* east; °w = degree* west; K = K | kelvin | thousand
    nm = nanometer*; μm = micrometer* | micron*; mm = millimeter*; cm = centimeter*; m = meter*; Å = angstrom*
    km kms = kilometer*; in = inches; ft = feet; yd yds = yard*; mi = mile*; nmi = nautical mile*; ha = hectare*
    sqft = square feet; sqm = square meter*; ly = light year*
    ng = nanogram*; μg mcg = microgram*; mg = milligram*; g = gram*; kg kgs = kilogram* | kilo*; t = ton*
    oz = ounce*; lb lbs = pound*; mol = mole*; mmol = millimole*; μmol = micromole*; IU = I U | international unit*
    μl = microliter*; ml = milliliter*; cl = centiliter*; dl = deciliter*; l L = liter*; gal = gallon*; qt = quart*
    tsp = teaspoon*; tbsp = tablespoon*; cc = C C | cubic centimeter*; bbl = barrel*
    ns = nanosecond*; μs = microsecond*; ms msec = millisecond*; s sec secs = second*; min mins = minute*
    h hr hrs = hour*; wk wks = week*; mo mos = month*; yr yrs = year*; y/o y.o = year* old
    mph = mile* per hour | mile* an hour; kph kmh kmph = kilometer* per hour | kilometer* an hour; kn kt kts = knot*
    mpg = mile* per gallon; rpm = R P M | revolution* per minute; bpm = beat* per minute; fps = frame* per second
    wpm = word* per minute; hz = hertz; khz = kilohertz; mhz = megahertz; ghz = gigahertz; db = decibel*
    W = watt*; mW = milliwatt*; kw = kilowatt*; MW = megawatt*; gw = gigawatt*; TW = terawatt*; Wh = watt hour*
    kwh = kilowatt hour*; mwh = megawatt hour*; gwh = gigawatt hour*; twh = terawatt hour*; hp bhp = horsepower
    V = volt*; mv = millivolt*; kv = kilovolt*; mA = milliamp*; mah = milliamp hour*; Ω = ohm*; kΩ = kilohm*
    μF = microfarad*; kj = kilojoule*; MJ = megajoule*; cal = calorie*; kcal = kilocalorie*; kN = kilonewton*
    Nm = newton meter*; eV = electron volt*; keV = K E V; MeV = M E V; GeV = G E V; TeV = T E V
    Pa = pascal*; hpa = hectopascal*; kpa = kilopascal*; mpa = megapascal*; mbar = millibar*; atm = atmosphere*
    psi = P S I | pound* per square inch; mmhg = millimeter* of mercury; ppm = part* per million
    ppb = part* per billion; dpi = D P I | dot* per inch; px = pixel*; MP = megapixel*; pts = point*
    kb = kilobyte*; mb = megabyte* | meg*; gb = gigabyte* | gig*; tb = terabyte*; PB = petabyte*
    kib = kibibyte* | kilobyte*; mib = mebibyte* | megabyte*; gib = gibibyte* | gigabyte*
    kbit = kilobit*; mbit = megabit*; gbit = gigabit*; bps = basis point* | bit* per second
    kbps kb/s = kilobit* per second; mbps Mb/s = megabit* per second; gbps Gb/s = gigabit* per second
    kB/s KB/s = kilobyte* per second; m/s^2 m/s2 = meter* per second squared
""")
_SINGULARS = {"feet": "foot", "square feet": "square foot", "inches": "inch", "pence": "penny", "reais": "real"}
_POWERS = {"2": "square", "3": "cubic"}


def inflect(name: str, *, is_one: bool) -> str:
    return _SINGULARS.get(name, name).replace("*", "") if is_one else name.replace("*", "s")


def read_unit(text: str, *, is_one: bool) -> Readings:
    """Read a unit such as "kg", "km²" or "m/s"; no readings if it is none."""
    if names := _find_names(text):
        # The singular serves before a noun: "a 5 kg bag".
        readings = [*(inflect(name, is_one=is_one) for name in names), inflect(names[0], is_one=not is_one)]
        return readings + ([spell(text)] if text.isalpha() and text.isascii() else [])
    above, *rates = text.split("/")
    readings = [inflect(name, is_one=is_one) for name in _find_names(above)]
    is_rate = rates and all(_find_names(rate) or (rate.isalpha() and (readings or not above)) for rate in rates)
    if not is_rate or not (readings or above.isalpha() or not above):
        return []
    return join(readings or above, *map(read_rate, rates))


def read_rate(text: str) -> Readings:
    """Read what follows the slash of "$20/mo"."""
    name = inflect(next(iter(_find_names(text) or _find_names(text.lower())), text), is_one=True)
    return [f"per {name}", f"{'an' if name.startswith(('hour', *'aeio')) else 'a'} {name}"]


def _find_names(text: str) -> list[str]:
    # "5M" and "5G" are not meters and grams.
    if names := UNITS.get(text) or (len(text) > 1 and UNITS.get(text.lower())):
        return names
    if text[-1:] not in _POWERS or text[-2:-1].isdecimal():
        return []
    return [f"{_POWERS[text[-1]]} {name}" for name in _find_names(text[:-1].removesuffix("^"))]
