"""Compile for sm_80 and sm_90 each launch that real searches would make, and print the builds as JSON.

It runs in a process of its own, since Triton cannot both interpret and compile.
"""

import json

import numpy as np
import torch
import triton
from triton.backends.compiler import GPUTarget

from phonograph.align import forced_align
from phonograph.fsa import Fsa
from phonograph.fsa.search import best_paths, total_score
from phonograph.fsa.search.gpu import dispatch
from phonograph.losses import ctc_loss

builds, run = {}, triton.JITFunction.run


class Driver:
    """Stands for a GPU of which only the kind is known."""

    def __init__(self, target):
        self.get_current_device = lambda: target
        self.get_current_stream = lambda device: 0
        self.get_current_target = lambda: GPUTarget("cuda", target, 32)


def compile_launch(kernel, *, warmup, **arguments):
    for target in (80, 90):
        triton.runtime.driver.set_active(Driver(target))
        build = run(kernel, warmup=True, **arguments)
        builds[build.hash] = {
            "kernel": kernel.__name__,
            "target": target,
            "ptx": build.asm["ptx"],
            "machine_code": len(build.asm["cubin"]),
            "shared_bytes": build.metadata.shared,
        }
    arguments.get("totals", torch.zeros(0)).zero_()  # Nothing ran, and the callers look at these.


def complete_graph(states):
    sources, destinations = np.divmod(np.arange(states * (states + 1)), states + 1)
    return Fsa(states + 1, sources, destinations, np.where(destinations == states, -1, 0))


triton.JITFunction.run = compile_launch
dispatch.IS_INTERPRETED = True  # Lets tensors on the CPU through to the launches, which are only compiled.
for states, dtype in ((8, torch.float32), (300, torch.float32), (8, torch.float64)):
    total_score(
        complete_graph(states), torch.zeros(2, 3, 1, dtype=dtype), posteriors=True, arc_counts=True, backend="triton"
    )
best_paths(complete_graph(8), torch.zeros(2, 3, 1), backend="triton")
ctc_loss(torch.zeros(3, 2, requires_grad=True), torch.tensor([1]), [3], [1], backend="triton").backward()
forced_align(torch.zeros(3, 2), [1], backend="triton")
print(json.dumps(list(builds.values())))
