"""A loss on one word of each predicted sentence, such as a homograph, under the names that SpeechBrain gave it."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from phonograph.errors import InputError


class Region(NamedTuple):
    """For each item, the positions from `start` up to `end`."""

    start: Tensor
    end: Tensor

    @property
    def length(self) -> Tensor:
        return (self.end - self.start).clamp(min=0)


class Sentences(NamedTuple):
    """A batch as the places of its word separators, and each item's length without padding."""

    is_separator: Tensor
    lengths: Tensor

    @classmethod
    def of(cls, symbols: Tensor, lengths: Tensor | None, separator: int) -> "Sentences":
        """`lengths` may be absolute, or floats up to 1 that are relative to the batch's width."""
        if symbols.ndim != 2:
            raise InputError(f"The phones must be batch x length, not of shape {tuple(symbols.shape)}.")
        batch, width = symbols.shape
        lengths = torch.full((batch,), width) if lengths is None else torch.as_tensor(lengths)
        if lengths.is_floating_point():
            lengths = (lengths * (width if (lengths <= 1).all() else 1)).round()
        if lengths.shape != (batch,) or (lengths > width).any():
            raise InputError(f"The lengths {lengths.tolist()} do not fit {batch} sentences of up to {width} phones.")
        lengths = lengths.to(symbols.device, torch.int64)
        return cls((symbols == separator) & (positions(symbols) < lengths[:, None]), lengths)

    def word_at(self, position: Tensor) -> Tensor:
        """Return the number of separators before each item's `position`."""
        return (self.is_separator & (positions(self.is_separator) < position[:, None])).sum(1)

    def find_words(self, first: Tensor, last: Tensor) -> Region:
        """Return where the words from number `first` to `last` lie. A word that is not there has no length."""
        passed = self.is_separator.cumsum(1)
        start = (passed < first[:, None]).sum(1) + (first > 0)
        return Region(start, (passed <= last[:, None]).sum(1).minimum(self.lengths))

    def trim(self, span: Region) -> Region:
        """Check a span, and return it without the separator that may close it."""
        _refuse(span, (span.start < 0) | (span.end > self.lengths), "lies outside its sentence")
        _refuse(span, span.end <= span.start, "is empty")
        end = span.end - self.is_separator.gather(1, span.end[:, None] - 1)[:, 0].long()
        _refuse(span, end == span.start, "holds only a separator")
        return Region(span.start, end)


def _refuse(span: Region, is_wrong: Tensor, finding: str) -> None:
    if is_wrong.any():
        item = int(is_wrong.nonzero()[0])
        raise InputError(f"Item {item}: the span from {int(span.start[item])} to {int(span.end[item])} {finding}.")


def positions(batch: Tensor) -> Tensor:
    return torch.arange(batch.shape[1], device=batch.device)


def cut(batch: Tensor, start: Tensor, length: Tensor, width: int) -> Tensor:
    """Return `length` steps of each item from `start`, filled with zeros to `width`."""
    steps = torch.arange(width, device=batch.device)
    items = torch.arange(len(batch), device=batch.device)[:, None]
    taken = batch[items, (start[:, None] + steps).clamp(max=batch.shape[1] - 1)]
    beyond = steps >= length[:, None]
    return taken.masked_fill(beyond.view(*beyond.shape, *[1] * (batch.ndim - 2)), 0)


class _Match(NamedTuple):
    """Where the target words are in the reference and in the prediction.

    Attributes:
        target: The reference's phones to score, with any closing separator that the span includes.
        scored: How many of them have a frame to be compared with: all but that separator.
        words: The whole words in the reference that `target` lies in.
        predicted: The words of the same numbers in the prediction.
    """

    reference: Sentences
    target: Region
    scored: Tensor
    words: Region
    predicted: Region

    def targets(self, phns: Tensor) -> tuple[Tensor, Tensor]:
        """Return the padded targets and their relative lengths."""
        width = int(self.target.length.max())
        return cut(phns, self.target.start, self.target.length, width), self.target.length / width


class SubsequenceExtractor:
    """Cuts the same word out of references and predictions, by counting the word separators before it.

    Args:
        word_separator: The separator's index in the phones and the predictions.
        word_separator_base: Its index in the base sequences, if that differs, as it may after tokenisation.
    """

    def __init__(self, word_separator: int = 0, word_separator_base: int | None = None) -> None:
        self.word_separator, self._word_separator_base = word_separator, word_separator_base

    @property
    def word_separator_base(self) -> int:
        """The separator in the base sequences. It follows `word_separator` until it is set."""
        return self.word_separator if self._word_separator_base is None else self._word_separator_base

    @word_separator_base.setter
    def word_separator_base(self, value: int | None) -> None:
        self._word_separator_base = value

    def __call__(self, *args: Any, **kwargs: Any) -> tuple[Tensor, Tensor, Tensor]:
        return self.extract_seq(*args, **kwargs)

    def extract_seq(
        self,
        phns: Tensor,
        phn_lens: Tensor,
        p_seq: Tensor,
        subsequence_phn_start: Tensor,
        subsequence_phn_end: Tensor,
        phns_base: Tensor | None = None,
        phn_base_lens: Tensor | None = None,
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Return each predicted word's frames, its target phones, and the targets' relative lengths.

        A predicted word is cut to its own target's length, and both are filled with zeros to the longest target.

        Args:
            phns: The reference phones, batch x length.
            phn_lens: Their lengths, absolute or relative.
            p_seq: The predicted scores, batch x frames x phones, with as many frames of padding as `phns` has.
            subsequence_phn_start, subsequence_phn_end: Each word's span in `phns`, or in `phns_base` if given.
            phns_base, phn_base_lens: The references before tokenisation.

        Raises:
            InputError: If a span is empty, lies outside its sentence, or is longer than `p_seq`.
        """
        match = self._match(phns, phn_lens, p_seq, subsequence_phn_start, subsequence_phn_end, phns_base, phn_base_lens)
        targets, lengths = match.targets(phns)
        start = match.predicted.start + match.target.start - match.words.start
        found = Region(start, match.predicted.end).length.minimum(match.scored)
        return cut(p_seq, start, found, targets.shape[1]), targets, lengths

    def _match(
        self,
        phns: Tensor,
        lengths: Tensor,
        p_seq: Tensor,
        start: Tensor,
        end: Tensor,
        base: Tensor | None,
        base_lengths: Tensor | None,
    ) -> _Match:
        """Locate the words; the arguments are those of `extract_seq`."""
        reference = Sentences.of(phns, lengths, self.word_separator)
        spanned = reference if base is None else Sentences.of(base, base_lengths, self.word_separator_base)
        span = Region(_as_positions(start, phns), _as_positions(end, phns))
        trimmed = spanned.trim(span)
        first, last = spanned.word_at(trimmed.start), spanned.word_at(trimmed.end)
        words = reference.find_words(first, last)
        target, scored = (span, trimmed.length) if base is None else (words, words.length)
        _check_sizes(p_seq, scored)
        predicted = Sentences.of(p_seq.argmax(2), None, self.word_separator).find_words(first, last)
        # No separator closes a sentence's last word, so it ends where the padding starts.
        unpadded = p_seq.shape[1] - phns.shape[1] + reference.lengths
        closed = predicted.end.minimum(unpadded.maximum(predicted.start + words.length))
        end = torch.where(words.end == reference.lengths, closed, predicted.end)
        return _Match(reference, target, scored, words, Region(predicted.start, end))

    def extract_hyps(
        self, ref_seq: Tensor, hyps: Sequence[Sequence[int]], subsequence_phn_start: Tensor, use_base: bool = False
    ) -> list[list[int]]:
        """Return the word of each hypothesis that stands where the span starts in `ref_seq`; [] if it has too few.

        Args:
            use_base: Whether `ref_seq` holds base sequences, with their own separator.
        """
        if len(hyps) != len(ref_seq):
            raise InputError(f"There are {len(hyps)} hypotheses for {len(ref_seq)} references. Give one for each.")
        reference = Sentences.of(ref_seq, None, self.word_separator_base if use_base else self.word_separator)
        start = _as_positions(subsequence_phn_start, ref_seq)
        numbers = reference.word_at(start).tolist()
        return [_take_word(hyp, number, self.word_separator) for hyp, number in zip(hyps, numbers, strict=True)]


def _as_positions(values: Tensor, batch: Tensor) -> Tensor:
    values = torch.as_tensor(values, device=batch.device)
    if values.is_floating_point() or values.shape != batch.shape[:1]:
        raise InputError(f"A span's starts and ends must each be {len(batch)} integers, not {values.tolist()}.")
    return values.long()


def _check_sizes(p_seq: Tensor, scored: Tensor) -> None:
    if not scored.all():
        raise InputError(f"Item {int(scored.argmin())}: the phones lack the word that the base sequence's span names.")
    if p_seq.ndim != 3 or len(p_seq) != len(scored) or p_seq.shape[1] < scored.max():
        raise InputError(
            f"p_seq has the shape {tuple(p_seq.shape)}. "
            f"It must be {len(scored)} items x at least {int(scored.max())} frames x phones."
        )


def _take_word(symbols: Sequence[int], number: int, separator: int) -> list[int]:
    words: list[list[int]] = [[]]
    for symbol in map(int, symbols):
        if symbol == separator:
            words.append([])
        else:
            words[-1].append(symbol)
    return words[number] if number < len(words) else []


class SubsequenceLoss(nn.Module):
    """Applies `seq_cost` to one word of each sentence, to fine-tune a model that can already place word separators.

    Where every predicted word has the right length, this is `seq_cost` on what `SubsequenceExtractor` returns. A word
    that is missing, short or long is scored on the frames where it should be, and costs 1 more, plus the margin by
    which the separators around it lose to other phones.

    Args:
        seq_cost: Takes scores, targets and relative lengths, as `nll_loss` does.
        word_separator, word_separator_base: As for `SubsequenceExtractor`.
    """

    def __init__(
        self, seq_cost: Callable[..., Tensor], word_separator: int = 0, word_separator_base: int | None = None
    ) -> None:
        super().__init__()
        self.seq_cost = seq_cost
        self._extractor = SubsequenceExtractor(word_separator, word_separator_base)

    @property
    def word_separator(self) -> int:
        """The separator's index in the phones and the predictions."""
        return self._extractor.word_separator

    @word_separator.setter
    def word_separator(self, value: int) -> None:
        self._extractor.word_separator = value

    @property
    def word_separator_base(self) -> int:
        """The separator in the base sequences. It follows `word_separator` until it is set."""
        return self._extractor.word_separator_base

    @word_separator_base.setter
    def word_separator_base(self, value: int | None) -> None:
        self._extractor.word_separator_base = value

    def forward(
        self,
        phns: Tensor,
        phn_lens: Tensor,
        p_seq: Tensor,
        subsequence_phn_start: Tensor,
        subsequence_phn_end: Tensor,
        phns_base: Tensor | None = None,
        phn_lens_base: Tensor | None = None,
    ) -> Tensor:
        """Return the loss; the arguments are those of `SubsequenceExtractor.extract_seq`."""
        span = subsequence_phn_start, subsequence_phn_end
        match = self._extractor._match(phns, phn_lens, p_seq, *span, phns_base, phn_lens_base)
        is_missing, is_misfit = match.predicted.length == 0, match.predicted.length != match.words.length
        shift = torch.where(is_missing, 0, match.predicted.start - match.words.start)
        targets, lengths = match.targets(phns)
        cost = self.seq_cost(cut(p_seq, match.target.start + shift, match.scored, targets.shape[1]), targets, lengths)
        penalties = torch.where(is_misfit, 1 + self._separator_margins(p_seq, match, shift, is_missing), 0)
        return cost + (penalties if cost.shape == penalties.shape else penalties.mean())

    def _separator_margins(self, p_seq: Tensor, match: _Match, shift: Tensor, is_missing: Tensor) -> Tensor:
        """Return by how much the separator loses after the word; for a missing word, also wherever due before it."""
        frames = positions(p_seq)
        due = nn.functional.pad(match.reference.is_separator, (0, len(frames) - match.reference.is_separator.shape[1]))
        is_before = due & (frames < match.words.start[:, None]) & is_missing[:, None]
        is_after = (frames == (match.words.end + shift)[:, None]) & (match.words.end < match.reference.lengths)[:, None]
        is_due = is_before | is_after
        margins = (p_seq.max(2).values - p_seq[:, :, self.word_separator]).masked_fill(~is_due, 0)
        return margins.sum(1) / is_due.sum(1).clamp(min=1)
