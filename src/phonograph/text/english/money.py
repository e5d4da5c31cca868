"""Rules for prices. The currency is said after the whole amount, wherever its sign stands."""

import re

from phonograph.text.english.number_words import NUMBER, SCALES, amount, cardinal, two_digits
from phonograph.text.english.units import inflect, read_rate
from phonograph.text.readings import Context, Readings, distinct, join, parse_table, rule
from phonograph.text.tokens import bare

# The names of a currency and of any hundredth part, as `inflect` takes them.
CURRENCIES = parse_table("""
    $ = dollar* | cent*; US$ us$ USD usd = U S dollar* | cent*; £ GBP gbp = pound* | pence; € EUR eur = euro* | cent*
    ¥ JPY jpy = yen; ₩ KRW = won; ₹ INR Rs Rs. = rupee*; ₽ = ruble*; CHF chf = swiss franc*; CNY RMB = yuan
    A$ a$ AU$ au$ AUD = australian dollar* | cent*; C$ c$ CA$ ca$ CAD = canadian dollar* | cent*; R$ r$ BRL = reais
    HK$ hk$ HKD = hong kong dollar* | cent*; NZ$ nz$ NZD = new zealand dollar* | cent*; S$ SGD = singapore dollar*
    ₿ = bitcoin; ₺ = lira; ₪ = shekel*; ₫ = dong; ₱ = peso*; ₴ = hryvnia*; ₦ = naira; ฿ = baht
""")
SCALE_NAMES = parse_table("""
    k = thousand; m mn mm mil mln = million; b bn bln = billion; t tn trn = trillion
""") | {scale: [scale] for scale in ("hundred", *SCALES, "lakh", "crore")}
SIGN = f"(?-i:{'|'.join(map(re.escape, sorted(CURRENCIES, key=len, reverse=True)))})"

_SIGN_BEFORE_DIGIT = re.compile(rf"(?<![^\W\d]){SIGN}(?=\.?\d)")
# A word may go on after a whole name, as in "billion-a-year", but "t-shirt" starts with no scale.
_SCALE_WORD = re.compile(rf"({'|'.join(SCALE_NAMES)})(?:(?<=ion)([-/])([a-z-]+))?", re.IGNORECASE)


@rule(rf"({SIGN})(-?)({NUMBER})(?:-?({'|'.join(SCALE_NAMES)}))?(?:/([a-z]+))?")
def price(match: re.Match[str], context: Context) -> Readings:
    sign, minus, number, scale, rate = match.groups("")
    if scale:
        readings = join(amount(number), SCALE_NAMES[scale.lower()], _name(sign, context))
        readings += join(amount(number)[0], "K") if scale in "kK" else []
    elif not rate and _SCALE_WORD.fullmatch(context.after) and context.shift(1).follows_number:
        readings = amount(number)
    else:
        shares_scale = context.after.lower() in ("to", "and", "or") and bare(context.written(3)).lower() in SCALES
        readings = distinct(amount(number)[:1] * shares_scale + _read_price(number, sign, context))
    return join(minus and "minus", readings, read_rate(rate) if rate else "")


@rule(rf"({NUMBER})({SIGN})")
def price_before_sign(match: re.Match[str], context: Context) -> Readings:
    return _read_price(match[1], match[2], context)


@rule(r"([1-9]\d?)(?-i:([pc]))")
def small_change(match: re.Match[str], context: Context) -> Readings:
    name = inflect("pence" if match[2] == "p" else "cent*", is_one=match[1] == "1")
    return join(cardinal(int(match[1])), [match[2].upper(), name])


def detached_sign(context: Context) -> str:
    """Return the "$" before the "5" of "$ 5"; not that of "3 $ 5", which belongs to the number before it."""
    sign = context.before
    is_price = sign in CURRENCIES and context.written(0)[:1].isdecimal()
    return sign if is_price and not context.shift(-1).follows_number else ""


def read_scale(word: str, number: str, context: Context) -> Readings:
    """Read the "million" after a `number` such as "$260", which is where the dollars are said."""
    sign, scale = _SIGN_BEFORE_DIGIT.search(number), _SCALE_WORD.fullmatch(word)
    if not (sign and scale):
        return []
    name, mark, rest = scale.groups("")
    ending = read_rate(rest) if mark == "/" else rest.lower().replace("-", " ")
    is_named = inflect(CURRENCIES[sign[0]][0], is_one=True) == rest
    return join(SCALE_NAMES[name.lower()], "" if is_named else _name(sign[0], context, start=-1), ending)


def read_sign(sign: str, number: str) -> Readings:
    """Read the "€" of "5 €"."""
    return [inflect(CURRENCIES[sign][0], is_one=bare(number) == "1")] if sign in CURRENCIES else []


def _name(sign: str, context: Context, *, start: int = 0, is_one: bool = False) -> Readings:
    """Return the currency's name for the price that starts `start` tokens on: plural, singular and left out."""
    many, one = (inflect(CURRENCIES[sign][0], is_one=flag) for flag in (False, True))
    if context.after.lower() in (many.split()[-1], one.split()[-1]) and many != "won":
        return [""]
    names = [one, many] if is_one or context.describes_noun(start) else [many, one]
    return [*names, *(names[0].split()[-1:] if " " in many else []), ""]


def _read_price(number: str, sign: str, context: Context) -> Readings:
    whole, _, decimals = number.partition(".")
    decimals, parts = decimals.rstrip("0"), CURRENCIES[sign][1:]
    names = _name(sign, context, is_one=whole == "1" and not decimals)
    if not decimals:
        counts = amount(whole or "0") + (["a"] if whole == "1" else [])
        return distinct(join(counts, names[0])[:5] + join(counts[0], names[1:] or names) + join(counts, names[:2]))
    if len(decimals) > 2 or not parts:
        return join(amount(number), names)
    return _read_with_cents(whole, int(decimals.ljust(2, "0")), *CURRENCIES[sign]) + join(amount(number)[0], names[0])


def _read_with_cents(whole: str, cents: int, main: str, part: str) -> Readings:
    small = f"{cardinal(cents)} {inflect(part, is_one=cents == 1)}"
    if not whole.strip("0"):
        return [small]
    counts, name = amount(whole), inflect(main, is_one=whole == "1")
    tails = [f"{name} {small}", f"{name} and {small}", two_digits(cents), f"{name} {cardinal(cents)}"]
    tails.append(f"{inflect(main, is_one=True)} {cardinal(cents)}")
    others = join("a", [tails[3], tails[1]]) if whole == "1" else join(counts[1:] or counts, tails[1])
    return distinct(join(counts[0], tails) + others)[:9]
