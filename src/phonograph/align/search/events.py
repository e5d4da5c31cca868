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
        sound: Stands for any sound where the text gives reason to expect one, and so is cheap from the start.
        kinds: The kind of sound that a unit is if it stands between words.
        in_gaps: The sequences of units that may stand in any gap between words, each with its weight.
    """

    def __init__(self, topology: Topology, step: float, settings: Settings) -> None:
        brief, long = topology.num_tokens, topology.num_tokens + 1
        moves = ((0, 0, 0.0), (0, 2, 0.0), (0, 1, settings.long_filler_weight), (1, 1, 0.0), (1, 2, 0.0))
        added = (
            Unit("<filler>", (brief, long, brief), moves),
            Unit("<skip>", (brief,), ()),
            _lasting("<sound>", long, count_frames(settings.shortest_event_seconds, step)),
        )
        self.topology = replace(topology, units=topology.units + added)
        self.filler, self.skip, self.sound = range(len(topology.units) + 1, len(self.topology.units) + 1)

        ids = topology.ids
        self.pause = None if topology.pause is None else ids[topology.pause]
        self._own = {cast(SoundKind, kind): ids[name] for kind, name in EVENT_UNITS.items() if name in ids}
        self.kinds: dict[int, SoundKind] = {unit: kind for kind, unit in self._own.items()}
        self.kinds[self.filler] = "speech"
        self.in_gaps: list[tuple[tuple[int, ...], float]] = [
            ((unit,), getattr(settings, f"{kind}_weight")) for kind, unit in self._own.items()
        ]
        self._nasal = next((ids[name] for name in NASALS if name in ids), None)
        hesitation = self._own.get("hesitation")
        if hesitation is None and (hesitation := next((ids[name] for name in NEUTRAL_VOWELS if name in ids), None)):
            self.kinds[hesitation] = "hesitation"
            self.in_gaps.append(((hesitation,), settings.hesitation_weight))
        if hesitation and self._nasal:
            self.kinds[self._nasal] = "hesitation"
            self.in_gaps.append(((hesitation, self._nasal), settings.hesitation_weight))

    def units_for(self, kind: SoundKind) -> tuple[int, ...]:
        """Return the units that may stand for a sound which the text names."""
        return (self.sound, self._own[kind]) if kind in self._own else (self.sound,)

    def as_hesitation(self, units: tuple[int, ...]) -> tuple[int, ...] | None:
        """Return the units of "uh" or "um" with the model's hesitation for the vowel, if it has one."""
        if "hesitation" in self._own and units[1:] in ((), (self._nasal,)):
            return (self._own["hesitation"], *units[1:])
        return None


def _lasting(name: str, token: int, frames: int) -> Unit:
    """Return a unit that reads one token for at least so many frames."""
    return Unit(name, (token,) * frames, ((0, 0, 0.0), *((state, state + 1, 0.0) for state in range(frames - 1))))
