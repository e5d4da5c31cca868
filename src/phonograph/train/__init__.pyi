from .config import Config as Config
from .job import Job as Job
from .job import Observer as Observer
from .training import Summary as Summary
from .training import train as train
