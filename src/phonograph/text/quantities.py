"""Rules for numbers that count: plain ones, ordinals, fractions, money and measures."""

from itertools import takewhile
from re import Match, escape, findall

from phonograph.text import numbers
from phonograph.text.numbers import NUMBER, SCALES, amount, cardinal
from phonograph.text.readings import SILENT, Context, Readings, distinct, join, rule
from phonograph.text.tokens import bare
from phonograph.text.units import CURRENCIES, UNITS, Currency, inflect, read_rate, read_unit

_SCALE_LETTERS = {
    **dict.fromkeys(["m", "mn", "mm", "mil"], "million"),
    **dict.fromkeys(["b", "bn"], "billion"),
    **dict.fromkeys(["t", "tn"], "trillion"),
    "k": "thousand",
    **{scale: scale for scale in SCALES},
}
# In lower case, the words that `read_after_number` may read as other words.
AFTER_NUMBERS = {"x", *_SCALE_LETTERS, *(symbol.lower() for symbol in UNITS)}
_CURRENCY = "|".join(map(escape, CURRENCIES))
_PRICE = rf"{NUMBER}|\d+(?:\.\d{{3}})*,\d\d"
_SCALE = "|".join(_SCALE_LETTERS)


def _counts_next_word(context: Context) -> bool:
    after = context.after
    return after.lower() in (*SCALES, "percent") or (after != "in" and bool(read_unit(after, is_one=False)))


@rule(NUMBER)
def number(match: Match[str], context: Context) -> Readings:
    readings = numbers.numeral(match[0])
    if grouped := _read_group(match[0], context):
        return grouped if grouped == SILENT else grouped + readings
    return distinct(amount(match[0]) + readings) if len(match[0]) > 3 and _counts_next_word(context) else readings


def _read_group(group: str, context: Context) -> Readings:
    """Read a part of "2 500 000". Only a group of zeros tells such a number from several in a row."""
    later = [*takewhile(_is_group, (context.shift(step).after for step in range(len(SCALES))))]
    if group == "000" and context.before.isdecimal():
        zeros = takewhile("000".__eq__, (context.shift(-step).before for step in range(len(SCALES))))
        power = len([*zeros, *later])
        return SILENT if later[:1] == ["000"] else [*SCALES[power : power + 1]]
    has_own_scale = group.isdecimal() and len(group) <= 3 and later[-1:] == ["000"] and later[0] != "000"
    return join(amount(group), SCALES[len(later) - 1]) if has_own_scale else []


def _is_group(word: str) -> bool:
    return len(word) == 3 and word.isdecimal()


@rule(r"(\d+),(\d{1,2})")
def decimal_comma(match: Match[str], context: Context) -> Readings:
    whole, part = amount(match[1]), amount(match[2])
    return amount(f"{match[1]}.{match[2]}")[:2] + join(whole, ["", "comma"], part)


@rule(r"(\d{1,3}(?:,\d{3}){1,4}|\d{1,15})(st|nd|rd|th)(s?)")
def ordinal(match: Match[str], context: Context) -> Readings:
    readings = [numbers.ordinal(reading) for reading in amount(match[1]) if reading != "oh"]
    return [reading + match[3].lower() for reading in readings] if readings[0].endswith(match[2].lower()) else []


@rule(r"(\d{1,6})/(\d{1,6})(?:st|nd|rd|th)?s?")
def fraction(match: Match[str], context: Context) -> Readings:
    top, bottom = int(match[1]), int(match[2])
    plain = join(amount(match[1])[0], ["", "over", "out of", "slash"], amount(match[2])[0])
    if bottom < 2:
        return plain
    named = numbers.fraction(top, bottom)
    if context.before.isdecimal() and len(context.before) < 4:
        return _read_part_after_whole(top, bottom) + named[:1] + plain[:2]
    # Nobody reads 24/7, 50/50 or 9/11 as a fraction.
    is_proper = top < bottom and (top, bottom) != (9, 11) and not match[1].startswith("0")
    return named[:4] + plain if is_proper else plain + named[:1]


@rule(r"(\d+)&(\d{1,6})/(\d{1,6})(.*)")
def mixed_fraction(match: Match[str], context: Context) -> Readings:
    """Read "3½" and "3½kg", which reach the rules as "3&1/2" and "3&1/2kg"."""
    rest = read_unit(match[4], is_one=False) or " ".join(findall(r"[a-z]+", match[4].lower()))
    return join(amount(match[1]), _read_part_after_whole(int(match[2]), int(match[3])), rest)


def _read_part_after_whole(top: int, bottom: int) -> Readings:
    named = [reading for reading in numbers.fraction(top, bottom) if " " in reading]
    return join("and", sorted(named, key=lambda reading: reading.startswith("one ")))


@rule(rf"(?P<sign>{_CURRENCY})(?P<number>{_PRICE})(?:-?(?P<scale>{_SCALE}))?(?:/(?P<rate>[a-z]+))?")
def money(match: Match[str], context: Context) -> Readings:
    currency, scale = CURRENCIES[match["sign"].lower()], _SCALE_LETTERS.get((match["scale"] or "").lower())
    number = _with_point(match["number"])
    if scale:
        readings = join(amount(number), scale, _currency_after_scale(currency))
        readings += join(amount(number)[0], "K") if scale == "thousand" else []
    elif context.after.lower() in _SCALE_LETTERS and context.shift(1).follows_number:
        readings = amount(number)
    else:
        readings = _read_price(number, currency)
    return join(readings, read_rate(match["rate"])) if match["rate"] else readings


@rule(rf"(?P<number>{_PRICE})(?P<sign>{_CURRENCY})")
def money_with_sign_after(match: Match[str], context: Context) -> Readings:
    return _read_price(_with_point(match["number"]), CURRENCIES[match["sign"].lower()])


def _with_point(price: str) -> str:
    """Write a European "1.005,50" as "1005.50"."""
    return price.replace(".", "").replace(",", ".") if price[-3:-2] == "," and price[-2] != "." else price


def detached_sign(context: Context) -> str:
    """Return the "$" before the "5" of "$ 5"; not that of "3 $ 5", which belongs to the number before it."""
    sign = context.before.lstrip('("“')
    is_price = sign.lower() in CURRENCIES and context.written(0)[:1].isdecimal()
    return sign if is_price and not context.shift(-1).follows_number else ""


def _currency_after_scale(currency: Currency) -> Readings:
    return [inflect(currency.main, is_one=False), inflect(currency.main, is_one=True), ""]


def _read_price(number: str, currency: Currency) -> Readings:
    whole, _, decimals = number.partition(".")
    decimals = decimals.rstrip("0")
    if decimals and (len(decimals) > 2 or not currency.part):
        return join(amount(number), _currency_after_scale(currency))
    counts = amount(whole or "0")
    names = [inflect(currency.main, is_one=whole == "1"), inflect(currency.main, is_one=True)]
    if not decimals or not currency.part:
        counts += ["a"] if whole == "1" else []
        return distinct(join(counts, names[0])[:5] + join(counts[0], [names[1], ""]) + join(counts, names[1]))
    cents = int(decimals.ljust(2, "0"))
    small = f"{cardinal(cents)} {inflect(currency.part, is_one=cents == 1)}"
    if not whole.strip("0"):
        return [small, *join(amount(number)[0], names[0])]
    tails = [f"{names[0]} {small}", f"{names[0]} and {small}", numbers.two_digits(cents)]
    tails += [f"{names[0]} {cardinal(cents)}", f"{names[1]} {cardinal(cents)}"]
    others = join("a", [tails[3], tails[1]]) if whole == "1" else join(counts[1:] or counts, tails[1])
    return distinct(join(counts[0], tails) + others + join(amount(number)[0], names[0]))


@rule(rf"({NUMBER})(k|m|b|mn|bn|tn)")
def scaled(match: Match[str], context: Context) -> Readings:
    scale, letters = _SCALE_LETTERS[match[2].lower()], " ".join(match[2].upper())
    if match[2] == "m":
        return join(amount(match[1]), [*read_unit("m", is_one=match[1] == "1"), scale])
    # "221B" is a house and "4K" a screen.
    is_label = match[2].lower() in ("k", "b") and "." not in match[1]
    return join(numbers.numeral(match[1]) if is_label else amount(match[1]), [letters, scale][:: 1 if is_label else -1])


@rule(rf"({NUMBER})(-?)([^\d\s.,-].*)")
def measure(match: Match[str], context: Context) -> Readings:
    unit = read_unit(match[3], is_one=match[1] == "1" or bool(match[2]))
    return join(amount(match[1]), unit) if unit else []


@rule(rf"({NUMBER})[x×]")
def multiple(match: Match[str], context: Context) -> Readings:
    return join(amount(match[1]), ["X", "times"])


@rule(r"(\d)['′]-?(\d{1,2})(?:[\"″”]|''|′′)?")
def height(match: Match[str], context: Context) -> Readings:
    feet, inches = cardinal(int(match[1])), cardinal(int(match[2]))
    return [f"{feet} foot {inches}", f"{feet} feet {inches} inches", f"{feet} {inches}", f"{feet} feet {inches}"]


def read_after_number(text: str, context: Context) -> Readings:
    """Read the "kg" of "5 kg", or the "million" of "$260 million", which is where the dollars are said."""
    number = (detached_sign(context.shift(-1)) + context.before).lower()
    sign = max((sign for sign in CURRENCIES if sign in number), key=len, default=None)
    if sign and text.lower() in _SCALE_LETTERS:
        return join(_SCALE_LETTERS[text.lower()], _currency_after_scale(CURRENCIES[sign]))
    if text in CURRENCIES:
        return [inflect(CURRENCIES[text].main, is_one=bare(number) == "1")]
    if text == "x" and context.after[:1].isdecimal():
        return ["by", "times", "X"]
    # "in" is the preposition, unless it has a full stop that ends no sentence.
    if text.lower() == "in" and (context.written(0) != "in." or not context.after.islower()):
        return []
    return read_unit(text, is_one=bare(number) == "1")
