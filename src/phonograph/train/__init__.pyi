from .config import Config as Config
from .g2p import G2pSummary as G2pSummary
from .g2p import train_g2p as train_g2p
from .job import Job as Job
from .job import Observer as Observer
from .run import Summary as Summary
from .run import train as train
