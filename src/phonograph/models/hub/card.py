"""What must be known of a Hugging Face model besides its network."""

from typing import NamedTuple


class Card(NamedTuple):
    """Stored as JSON beside an export.

    Attributes:
        tokens: By column.
        hop: Samples per frame.
        normalizes: Whether the network expects samples of mean 0 and variance 1.
        spells: Whether the tokens are letters or word pieces, rather than phones.
        tokenizer: The rules that split a word into pieces, in the JSON of the `tokenizers` library.
    """

    tokens: list[str]
    blank: int | None
    sample_rate: int
    hop: int
    normalizes: bool
    spells: bool
    tokenizer: str | None
