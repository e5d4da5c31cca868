from phonograph.annotation import Alignment, Findings, Interval, Word
from phonograph.annotation.findings import CorpusDoubts


def findings(*confidences, **fields):
    words = (Word(f"w{n}", (n, n + 1), "aligned", n, n + 1, each) for n, each in enumerate(confidences))
    return Findings.of(Alignment(None, 99.0, tuple(words), confidence=sum(confidences) / len(confidences), **fields))


def test_doubtful_words_are_named_with_their_times():
    assert findings(0.9, 0.2, 0.9).describe() == '1 of 3 words doubtful ("w1" at 1.00 s).'
    assert findings(0.9, 0.2, 0.9).describe(doubts=False) == ""


def test_remarks_are_told_and_breaths_and_hesitations_are_not():
    sounds = Interval(3, 5, kind="breath"), Interval(5, 7, kind="hesitation")
    assert findings(0.9, untranscribed=sounds, remarks=("A remark.",)).describe() == "A remark."


def test_one_wrong_word_puts_a_file_before_all_clean_ones():
    files = [findings(0.1, 0.1), findings(*[1.0] * 500, 0.49), findings(0.5, 0.6), findings(0.99, 0.99)]
    assert sorted(range(4), key=lambda place: (files[place].rank, -place)) == [0, 1, 2, 3]


def test_a_corpus_has_one_summary_with_its_worst_files():
    doubts = CorpusDoubts()
    doubts.add("clean", findings(0.9))
    assert doubts.describe() == ""
    for number in range(9, 0, -1):
        doubts.add(f"file{number}", findings(0.9, number / 20))
    total, *worst = doubts.describe().splitlines()
    assert total == "Doubtful words: 9 of 19, in 9 files. The worst:"
    assert [line.split()[0] for line in worst] == [f"file{number}:" for number in range(1, 6)]
