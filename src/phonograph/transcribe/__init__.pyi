from .transcriber import Transcriber as Transcriber
