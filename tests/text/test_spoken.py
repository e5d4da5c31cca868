import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from phonograph.text import spoken_forms, tokenize
from phonograph.text.english.number_words import SCALES, cardinal

LIKELIEST = """
    up to $260 million ~ up to two hundred sixty million dollars
    $5-10 billion ~ five to ten billion dollars
    $5. Million were lost ~ five dollars million were lost
    £13.60 and 5€ and $.01 ~ thirteen pounds sixty pence and five euros and one cent
    ($ 5) or US$ 2.5 million ~ five dollars or two point five million U S dollars
    € 1.000,50 ~ one thousand euros fifty cents
    3 € 50 ~ three euros fifty
    1 000 000 or 2 500 000, 3 100 ~ one million or two million five hundred thousand three thousand one hundred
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
    1 234 567 ~ one million two hundred thirty four thousand five hundred sixty seven
    $10 000 or € 1 500,50 ~ ten thousand dollars or one thousand five hundred euros fifty cents
    May 5 100 men ~ may fifth one hundred men
    €1.000.000 or 1.500 € ~ one million euros or one thousand five hundred euros
    1'250 at 3,5kg ~ one thousand two hundred fifty at three point five kilograms
    1e6 and 3e-4 ~ one times ten to the sixth and three times ten to the minus fourth
    2^32 or 10⁻³ ~ two to the thirty second or ten to the minus third
    some 1500 soldiers in 1500 ~ some one thousand five hundred soldiers in fifteen hundred
    1000s of them ~ thousands of them
    USD 5 or R$2 or Rs. 3 lakh ~ five U S dollars or two reais or three lakh rupees
    a $3 million deal ~ a three million dollar deal
    $5 million dollars ~ five million dollars
    $1.2 billion/year ~ one point two billion dollars per year
    $4 to $6 billion ~ four to six billion dollars
    a $5 t-shirt ~ a five dollar T shirt
    1-1/2 or 1/2lb or 7/2 ~ one and a half or one half pound or seven halves
    120/80 and 1.5/10 ~ one twenty over eighty and one point five out of ten
    500 sq ft or 3 million km ~ five hundred square feet or three million kilometers
    100 Mb/s or 1 MB/s ~ one hundred megabits per second or one megabyte per second
    6 ft 2 in ~ six feet two inches
    a 27" screen ~ a twenty seven inch screen
    "I am 27" he said ~ i am twenty seven he said
    40°26'N in 1h30m ~ forty degrees twenty six minutes north in one hour thirty minutes
    3-5 June or Mon-Fri ~ the third to the fifth of june or monday to friday
    2019/20 or 03/2021 ~ twenty nineteen twenty or march twenty twenty one
    March 3,2021 ~ march third twenty twenty one
    on 3/15 ~ on march fifteenth
    228 BC ~ two twenty eight bc
    930am or 14h30 or 10:30 est ~ nine thirty A M or fourteen thirty or ten thirty E S T
    3:00 o'clock or seven am ~ three o'clock or seven A M
    2024-03-15T10:30:00Z ~ march fifteenth twenty twenty four at ten thirty
    +44 20 7946 0958 ~ plus four four two zero seven nine four six zero nine five eight
    (415) 555-1200 ~ four one five five five five one two zero zero
    dial 999 in room 101 ~ dial nine nine nine in room one oh one
    350 N. Oak St, Austin, TX 78701 ~ three fifty north oak street austin texas seven eight seven zero one
    10.0.0.1:80 ~ one zero dot zero dot zero dot one colon eighty
    bbc.co.uk/a_b.txt ~ bbc dot co dot U K slash A underscore B dot txt
    5 - 10 kg but 7 - 2 = 5 ~ five to ten kilograms but seven minus two equals five
    won 3-1 with 3-4-year-olds ~ won three one with three to four year olds
    Elizabeth II's XIXth year ~ elizabeth the second's nineteenth year
    WWII or MCMLXXXIV ~ world war two or nineteen eighty four
    5 != 4 and 6/3=2 ~ five not equal to four and six divided by three equals two
    $1.50-2.50 or 5 /month ~ one dollar fifty cents to two dollars fifty cents or five per month
    9 a.m.-5 p.m. on 1 may ~ nine A M to five P M on the first of may
    Fig 3 of Roe v Wade ~ figure three of roe versus wade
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


@pytest.mark.parametrize("wrapped", ["'{}'", "‘{}’", "“{}”", "({}).", "**{}**"])
@pytest.mark.parametrize("written", ["9:05", "$5 million", "1 1/2", "3-5 June", "a $5 bill", "415 555 2671", "USD 5"])
def test_quotes_and_brackets_change_no_reading(written, wrapped):
    assert readings(wrapped.format(written)) == readings(written)


@pytest.mark.parametrize("written", ["21st-century", "mid-90s", "90 km/h", "14h30", "some 1500 cats", "3 x 4"])
def test_capitals_change_no_reading(written):
    assert [options[0].lower() for options in readings(written.upper())] == [
        options[0].lower() for options in readings(written)
    ]


def test_numbers_on_lines_of_their_own_stay_apart():
    assert [options[0] for options in readings("12\n345\n- 7")] == ["twelve", "three hundred forty five", "seven"]


def test_spaces_between_groups_say_what_commas_say():
    rng = random.Random(0)
    for _ in range(300):
        groups = [str(rng.randint(1, 999)), *(rng.choice(["000", "005", "120"]) for _ in range(rng.randint(1, 4)))]
        spaced, joined = (readings(f"${mark.join(groups)}") for mark in ("\u202f", ","))
        assert " ".join(options[0] for options in spaced if options[0]) == joined[0][0]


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
@given(
    st.lists(st.sampled_from([*"0123459$£€%.,:/-x' ½²e^+h", "st", "kg", "pm", "May", "000", "million"])).map("".join)
)
def test_no_reading_is_empty_or_keeps_a_digit(text):
    for options in readings(text):
        assert options
        assert all(reading and not any(map(str.isnumeric, reading)) for reading in options)
