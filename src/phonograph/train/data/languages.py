"""Settling the language of each corpus, and the pronouncer that goes with it."""

from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from phonograph.corpus import Recording
from phonograph.errors import InputError
from phonograph.g2p.folder import MULTILINGUAL
from phonograph.g2p.languages.catalogue import models_of
from phonograph.g2p.languages.recognition import detect_language
from phonograph.models.native.folder import Description
from phonograph.text import find_language
from phonograph.text.language import ENGLISH, UNNAMED
from phonograph.train.job import Job, Observer

SAMPLED_TRANSCRIPTS = 50


def settle_languages(job: Job, observer: Observer) -> Job:
    """Return the job with a built-in pronouncer for its language, or with the languages that such a one needs."""
    if job.language and job.base is None and job.lexicon is None:
        language = find_language(job.language)
        return replace(
            job, lexicon="english" if language == ENGLISH else MULTILINGUAL if models_of(language.code) else None
        )
    if job.language or not _reads_any_language(job):
        return job
    languages = dict(job.languages)
    for corpus in job.corpora:
        if corpus not in languages:
            languages[corpus] = _recognise(job, corpus)
            observer.say(
                f'{corpus}: the texts are read as the language "{languages[corpus]}". --language names another.'
            )
    first, *others = set(languages.values())
    return replace(job, languages=languages, language=None if others else first)


def _reads_any_language(job: Job) -> bool:
    if job.base_folder is None:
        return job.lexicon == MULTILINGUAL
    base = Description.load(job.base_folder)
    return base.pronunciation == MULTILINGUAL and base.language in (None, UNNAMED.code)


def _recognise(job: Job, corpus: Path) -> str:
    texts = []
    for recording in islice(job.recordings([corpus]), SAMPLED_TRANSCRIPTS):
        if isinstance(recording, Recording):
            with suppress(InputError, OSError):  # It is reported when it is read for training.
                texts.append(recording.read_transcript().surely_spoken)
    return detect_language("\n".join(texts)).code
