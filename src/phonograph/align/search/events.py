"""The units for what a text does not spell out: unknown speech, hesitations, laughter, breath and noise."""

from dataclasses import replace
from typing import cast

from phonograph.align.settings import Settings, count_frames
from phonograph.annotation.alignment import SoundKind
from phonograph.emissions import EVENT_UNITS, Topology, Unit

# A model without a unit for hesitations hears them as the first of these vowels that it has.
NEUTRAL_VOWELS = ("AH", "AH1", "ə")
NASALS = ("M", "m")


class Events:
    """Adds the aligner's own units to a model's. They read the two columns that `relative_scores` adds.

    Attributes:
        topology: The model's, with the added units.
        pause: The model's own unit for a pause, if it has one.
        filler: Stands for any speech. It is dear for a moment, and cheap once it has lasted.
        skip: Takes one frame, in which a path passes over words.
        rival: The filler that optional words have to beat. It is cheap from the start.
        sound: Stands for a sound that a note names. It costs more than the rival, lest it take the words beside it.
        kinds: The kind of sound that a unit is if it stands between words.
        in_gaps: The sequences of units that may stand in any gap between words, each with its weight.
        hears_noise: Whether the model has a unit of its own for music and other noise.
    """

    def __init__(self, topology: Topology, step: float, settings: Settings) -> None:
        units, ids = list(topology.units), topology.ids

        def add(unit: Unit) -> int:
            units.append(unit)
            return len(units)

        brief, long = topology.num_tokens, topology.num_tokens + 1
        moves = ((0, 0, 0.0), (0, 2, 0.0), (0, 1, settings.long_filler_weight), (1, 1, 0.0), (1, 2, 0.0))
        shortest = count_frames(settings.shortest_event_seconds, step)
        self.pause = None if topology.pause is None else ids[topology.pause]
        self.filler, self.skip = add(Unit("<filler>", (brief, long, brief), moves)), add(Unit("<skip>", (brief,), ()))
        self.rival = add(_lasting("<rival>", long, shortest, 0.0))
        self.sound = add(_lasting("<sound>", long, shortest, settings.named_sound_frame_weight))

        self._own = {cast(SoundKind, kind): ids[name] for kind, name in EVENT_UNITS.items() if name in ids}
        self.hears_noise = "noise" in self._own
        self.kinds: dict[int, SoundKind] = {unit: kind for kind, unit in self._own.items()}
        self.kinds[self.filler] = "speech"
        self.in_gaps: list[tuple[tuple[int, ...], float]] = [
            ((unit,), getattr(settings, f"{kind}_weight")) for kind, unit in self._own.items()
        ]
        self._nasal = self._hum = next((ids[name] for name in NASALS if name in ids), 0)
        if self._nasal and self.hears_noise and topology.blank is None:
            self._hum = add(_trailing_off(units[self._nasal - 1], units[self._own["noise"] - 1]))
        hesitation = self._own.get("hesitation")
        if hesitation is None and (hesitation := next((ids[name] for name in NEUTRAL_VOWELS if name in ids), None)):
            self.kinds[hesitation] = "hesitation"
            self.in_gaps.append(((hesitation,), settings.hesitation_weight))
        if hesitation and self._hum:
            self.kinds[self._hum] = "hesitation"
            self.in_gaps.append(((hesitation, self._hum), settings.hesitation_weight))
        self.topology = replace(topology, units=tuple(units))

    def units_for(self, kind: SoundKind) -> tuple[int, ...]:
        """Return the units that may stand for a sound which the text names."""
        return (self.sound, self._own[kind]) if kind in self._own else (self.sound,)

    def as_hesitation(self, units: tuple[int, ...]) -> tuple[int, ...] | None:
        """Return the units of "uh" or "um" with the model's hesitation for the vowel, if it has one."""
        if "hesitation" in self._own and units[1:] in ((), (self._nasal,)):
            return (self._own["hesitation"], self._hum)[: len(units)]
        return None


def _lasting(name: str, token: int, frames: int, frame_weight: float) -> Unit:
    """Return a unit that reads one token for at least so many frames."""
    steps = ((state, state + 1, frame_weight) for state in range(frames - 1))
    return Unit(name, (token,) * frames, ((0, 0, frame_weight), *steps))


def _trailing_off(nasal: Unit, noise: Unit) -> Unit:
    """Return a nasal that may turn into noise before its last state, which is how a network hears a long hum."""
    last = len(nasal.tokens) - 1
    moves = [(source, goal + (goal == last), weight) for source, goal, weight in nasal.transitions if source != last]
    moves += [(last - 1, last, 0.0), (last, last, 0.0), (last, last + 1, 0.0)]
    return Unit("<hum>", (*nasal.tokens[:-1], noise.tokens[len(noise.tokens) // 2], nasal.tokens[-1]), tuple(moves))
