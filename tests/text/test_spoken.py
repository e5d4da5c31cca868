import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from phonograph.text import spoken_forms, tokenize
from phonograph.text.numbers import SCALES, cardinal

LIKELIEST = """
    up to $260 million ~ up to two hundred sixty million dollars
    $5-10 billion ~ five to ten billion dollars
    $5. Million were lost ~ five dollars million were lost
    £13.60 and 5€ and $.01 ~ thirteen pounds sixty pence and five euros and one cent
    ($ 5) or US$ 2.5 million ~ five dollars or two point five million U S dollars
    € 1.000,50 ~ one thousand euros fifty cents
    3 € 50 ~ three euros fifty
    1 000 000 or 2 500 000, 3 100 ~ one million or two million five hundred thousand three one hundred
    5 000 100 ~ five million one hundred
    AT&T's ~ A T and T's
    $1/hr ~ one dollar per hour
    -3.05 ~ minus three point zero five
    the 101st and 1,000th ~ the one hundred first and one thousandth
    in 1905, 2000 and 2019 ~ in nineteen oh five two thousand and twenty nineteen
    1500 kg ~ one thousand five hundred kilograms
    the '90s and 1800s ~ the nineties and eighteen hundreds
    2 1/2 cups and 3½kg and ¾ ~ two and a half cups and three and a half kilograms and three quarters
    open 24/7 ~ open twenty four seven
    10-15% ~ ten to fifteen percent
    1 ft at 60 km/h ~ one foot at sixty kilometers per hour
    5 in a row ~ five in a row
    20 m² at -5°C ~ twenty square meters at minus five degrees celsius
    at 3:05pm or 17:00 ~ at three oh five P M or seventeen hundred
    I am up at 6 am ~ i am up at six A M
    on 4 July or Dec. 25, 2021 ~ on the fourth of july or december twenty fifth twenty twenty one
    the other 5 may go ~ the other five may go
    2021-09-15 ~ september fifteenth twenty twenty one
    call 555-0199 ~ call five five five zero one nine nine
    Dr. Lee of St. Paul lives on Elm Dr. now ~ doctor lee of saint paul lives on elm drive now
    No. 5 said no. ~ number five said no
    Henry VIII read Part II ~ henry the eighth read part two
    the part I told James I like ~ the part i told james i like
    R&D e.g. ann@example.org ~ R and D for example ann at example dot org
    Fig.2 shows 10 000 > €5,50 ~ figure two shows ten thousand greater than five euros fifty cents
    ➀ ٣ x² ~ one three X squared
    B-52s v1.2.3 ~ B fifty twos version one point two point three
"""


def readings(text):
    return spoken_forms(tokenize(text))


@pytest.mark.parametrize(("written", "spoken"), [line.strip().split(" ~ ") for line in LIKELIEST.strip().splitlines()])
def test_likeliest_reading(written, spoken):
    assert " ".join(options[0] for options in readings(written) if options[0]) == spoken


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("1984", {"nineteen eighty four", "one thousand nine hundred and eighty four", "one nine eight four"}),
        ("2/3", {"two thirds", "february third", "the second of march", "two over three"}),
        ("Dr.", {"doctor", "drive"}),
        ("4,9", {"four point nine", "four nine"}),
        ("$1.50", {"one dollar fifty cents", "one dollar and fifty cents", "one fifty", "a dollar fifty"}),
        ("120", {"one hundred twenty", "a hundred and twenty", "one twenty"}),
        ("7:45", {"seven forty five", "quarter to eight"}),
        ("01/02/2024", {"january second twenty twenty four", "the first of february twenty twenty four"}),
    ],
)
def test_every_usual_reading_is_offered(written, expected):
    assert expected <= set(readings(written)[0])


def test_cardinals_read_back_as_their_numbers():
    small = {cardinal(number): number for number in [*range(20), *range(20, 100, 10)]}
    rng = random.Random(0)
    for number in [rng.randrange(10 ** rng.randint(1, 18)) for _ in range(500)]:
        total = group = 0
        for word in cardinal(number, british=number % 2).replace(" and ", " ").split():
            if word in SCALES:
                total, group = total + group * 1000 ** (SCALES.index(word) + 1), 0
            else:
                group = group * 100 if word == "hundred" else group + small[word]
        assert total + group == number


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"0123459$£%.,:/-x' ½²", "st", "kg", "pm", "May", "000", "million"])).map("".join))
def test_no_reading_is_empty_or_keeps_a_digit(text):
    for options in readings(text):
        assert options
        assert all(reading and not any(map(str.isnumeric, reading)) for reading in options)
