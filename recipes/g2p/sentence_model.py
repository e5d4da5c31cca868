"""A small sentence-level G2P: it reads a sentence's letters and writes its phones, with a separator between words."""

import torch
from torch import Tensor, nn

SEPARATOR = 0
LETTER_SLOTS, MOST_PHONES = 14, 16


class SentenceG2p(nn.Module):
    """The decoder attends to one word at a time, and moves on to the next when it has written a separator."""

    def __init__(self, words: int, phones: int, width: int = 160) -> None:
        super().__init__()
        self.letters = nn.Sequential(
            nn.Embedding(128, 16), nn.Flatten(2), nn.Linear(16 * LETTER_SLOTS, width), nn.LayerNorm(width)
        )
        self.words = nn.Embedding(words, 32)
        self.context = nn.LSTM(width + 32, 48, batch_first=True, bidirectional=True)
        self.to_decoder = nn.Linear(width + 32 + 96, width)
        self.previous, self.place = nn.Embedding(phones, width), nn.Embedding(MOST_PHONES, width)
        self.decoder = nn.LSTM(width, width, batch_first=True)
        self.output = nn.Linear(width, phones)

    def encode(self, letters: Tensor, words: Tensor) -> Tensor:
        spelt = torch.cat([self.letters(letters), self.words(words)], 2)
        return self.to_decoder(torch.cat([spelt, self.context(spelt)[0]], 2))

    def _inputs(self, encoded: Tensor, previous: Tensor, first: int = 0) -> Tensor:
        """Return the decoder's inputs from step `first` on. `previous` is a separator, then the phones so far."""
        is_separator, steps = previous == SEPARATOR, torch.arange(previous.shape[1])
        word = (is_separator.cumsum(1) - 1).clamp(max=encoded.shape[1] - 1)
        place = (steps - (steps * is_separator).cummax(1).values).clamp(max=MOST_PHONES - 1)
        previous, word, place = previous[:, first:], word[:, first:], place[:, first:]
        attended = encoded.gather(1, word[..., None].expand(-1, -1, encoded.shape[2]))
        return attended + 0.5 * (self.previous(previous) + self.place(place))

    def forward(self, letters: Tensor, words: Tensor, phones: Tensor) -> Tensor:
        """Return the log probabilities of each step, given the true phones before it."""
        previous = nn.functional.pad(phones[:, :-1], (1, 0), value=SEPARATOR)
        hidden, _ = self.decoder(self._inputs(self.encode(letters, words), previous))
        return self.output(hidden).float().log_softmax(2)

    @torch.no_grad()
    def transcribe(self, letters: Tensor, words: Tensor, steps: int) -> Tensor:
        """Return the likeliest phone at each step, given the model's own phones before it."""
        encoded, phones, state = self.encode(letters, words), torch.full((len(words), 1), SEPARATOR), None
        for step in range(steps):
            hidden, state = self.decoder(self._inputs(encoded, phones, step), state)
            phones = torch.cat([phones, self.output(hidden).argmax(2)], 1)
        return phones[:, 1:]
