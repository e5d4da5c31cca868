"""Cut long recordings and their texts into a corpus for speech synthesis."""

from phonograph.clips.cutting import cut_corpus
from phonograph.clips.folder import CutResult
from phonograph.clips.options import ClipOptions
from phonograph.clips.plan import Clip, plan_clips

__all__ = ["Clip", "ClipOptions", "CutResult", "cut_corpus", "plan_clips"]
