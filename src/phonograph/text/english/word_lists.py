"""English words that have a part to play outside pronunciation: in notes, and at the line breaks of subtitles."""

# A pattern for the words that name a sound, as in "(laughs)".
SOUNDS = (
    "applau(?:se|ding)|laugh(?:s|ter|ing)?|(?:chuckl|giggl|sneez|exhal|inhal)(?:es|ing)|pauses?|silence|clears throat"
    "|(?:cough|sigh|gasp|groan|grunt|sniff|scoff|scream|whisper|cheer|knock|bark|ring|beep)(?:s|ing)|sobs|sobbing"
    "|crying|slams|music(?: plays| playing)?|inaudible|unintelligible|indistinct|unclear|crosstalk|noise|x{3,}"
)

CLAUSE_OPENERS = frozenset(
    {"and", "but", "or", "because", "that", "which", "who", "when", "where", "while", "if", "as", "than"}
)
PHRASE_OPENERS = frozenset(
    {"of", "to", "in", "into", "on", "at", "for", "from", "with", "by", "a", "an", "the", "my", "his"}
)
OTHER_PROCLITICS = frozenset({"your", "its", "our", "their", "mr.", "mrs.", "ms.", "dr."})
