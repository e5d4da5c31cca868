"""A Hugging Face CTC model as transformers runs it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray

from phonograph.errors import InputError
from phonograph.g2p.phoneset import lists_phones
from phonograph.models.hub.download import Card

_DATA_ONLY: dict[str, Any] = {"trust_remote_code": False, "local_files_only": True}
_PROBE = 20_480  # Samples; a multiple of every usual hop.


class TorchNetwork:
    """Runs any architecture, in floating point.

    Attributes:
        reads_samples: Whether the network takes the waveform itself, as wav2vec2, HuBERT and WavLM do.
    """

    def __init__(self, folder: Path, name: str) -> None:
        try:
            with _quietly():
                self.module, report = transformers.AutoModelForCTC.from_pretrained(
                    folder, weights_only=True, attn_implementation="eager", output_loading_info=True, **_DATA_ONLY
                )
                self._extractor = transformers.AutoFeatureExtractor.from_pretrained(folder, **_DATA_ONLY)
                self._tokenizer = transformers.AutoTokenizer.from_pretrained(folder, do_phonemize=False, **_DATA_ONLY)
        except Exception as error:  # transformers raises every kind for a folder that it cannot use.
            cause = str(error).strip().partition("\n")[0][:200]
            raise InputError(
                f"{name}: this is no CTC model with a tokenizer that loads without running its code ({cause})."
            ) from error
        if untrained := [key for key in report["missing_keys"] if "masked_spec_embed" not in key]:
            raise InputError.at(name, f"it has no weights for {min(untrained)}. Choose a model fine-tuned for CTC.")
        self.module.float().eval()
        self.reads_samples = type(self._extractor).__name__ == "Wav2Vec2FeatureExtractor"

    def __call__(self, samples: NDArray[np.float32]) -> NDArray[np.float32]:
        """Return logits, frames x tokens."""
        features = self._extractor(samples, sampling_rate=self._extractor.sampling_rate, return_tensors="pt")
        with torch.inference_mode():
            return self.module(**features).logits[0].numpy()

    def describe(self) -> Card:
        """Return what using the model takes, so that an export needs no transformers."""
        short, long = (self(np.sin(np.arange(length, dtype=np.float32))) for length in (_PROBE, 2 * _PROBE))
        names = {column: token for token, column in self._tokenizer.get_vocab().items()}
        if separator := getattr(self._tokenizer, "word_delimiter_token", None):
            names = {column: "|" if token == str(separator) else token for column, token in names.items()}
        pieces = getattr(self._tokenizer, "backend_tokenizer", None)
        # Training takes the configuration's padding for the blank, and decoding the tokenizer's. They may disagree.
        blanks = {self.module.config.pad_token_id, self._tokenizer.pad_token_id}.intersection(range(short.shape[1]))
        tokens = [names.get(column, f"<{column}>") for column in range(short.shape[1])]
        return Card(
            tokens=tokens,
            blank=max(blanks, key=lambda column: long[:, column].mean(), default=None),
            sample_rate=self._extractor.sampling_rate,
            hop=round(_PROBE / (len(long) - len(short))),
            normalizes=bool(getattr(self._extractor, "do_normalize", False)),
            spells="Phoneme" not in type(self._tokenizer).__name__ and not lists_phones(tokens),
            tokenizer=pieces and pieces.to_str(),
        )


@contextmanager
def _quietly() -> Iterator[None]:
    """Only commands print."""
    logging = transformers.utils.logging
    level, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(level)
        if bars:
            logging.enable_progress_bar()
