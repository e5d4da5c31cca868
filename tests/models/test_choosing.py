from types import SimpleNamespace

import pytest

from phonograph.errors import InputError
from phonograph.models.alphabet import Alphabet, ctc_topology
from phonograph.models.choosing import ModelChooser

GERMAN, ENGLISH = "Das will sie am Mittwoch abgeben.", "She will hand it in."


def spelling_model(letters):
    topology = ctc_topology(["<pad>", "|", *letters])
    alphabet = Alphabet.of(topology)
    return SimpleNamespace(name="hub", topology=topology, spells=True, alphabet=alphabet, spell=alphabet.spell)


def test_each_text_gets_its_own_model_and_only_a_surprise_is_remarked_on():
    chooser = ModelChooser()
    german, english = chooser.for_text(GERMAN), chooser.for_text(ENGLISH)
    assert (german.model.name, german.units.language.code) == ("multilingual", "de")
    assert "German" in german.remarks[0]
    assert (english.model.name, english.remarks) == ("english", ())
    assert chooser.for_text(GERMAN * 2).units is german.units


@pytest.mark.parametrize("given", [{"model": "english"}, {"lexicon": {"das": "d aa1 s"}}])
def test_a_model_or_an_arpabet_lexicon_is_not_overruled(given):
    chosen = ModelChooser(**given).for_text(GERMAN)
    assert (chosen.model.name, chosen.units.language.code) == ("english", "en")
    assert "--language de" in chosen.remarks[0]


def test_a_lexicon_in_ipa_comes_back_as_it_was_written():
    chosen = ModelChooser(lexicon={"she": "ɕʰ ɨː˧˥"}).for_text(ENGLISH)
    she, will = (word.variants[0] for word in chosen.units.read(ENGLISH)[:2])
    assert (she.units, she.labels, will.labels) == (("ʃ", "ɨ"), ("ɕʰ", "ɨː˧˥"), ("w", "ˈɪ", "l"))


def test_falling_back_on_letters_is_said():
    assert "letters" in ModelChooser(language="am").for_text("ሰላም").remarks[0]


def test_a_model_of_latin_letters_gets_romanised_words():
    model = spelling_model("abcdefghijklmnopqrstuvwxyz")
    for text, expected in {"Мать дома": ["mat", "doma"], "我们去北京": ["women", "qu", "beijing"]}.items():
        words = ModelChooser(model).for_text(text).units.read(text)
        assert ["".join(word.variants[0].units) for word in words] == expected


def test_a_model_that_lacks_the_script_is_refused():
    with pytest.raises(InputError, match="lacks most letters"):
        ModelChooser(spelling_model("абвгд")).for_text("Καλημέρα σας")
