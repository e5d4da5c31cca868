"""Compile for sm_80 and sm_90 each launch that real searches would make, and print the builds as JSON.

It runs in a process of its own, since Triton cannot both interpret and compile.
"""

import json

import numpy as np
import torch
import triton
from triton.backends.compiler import GPUTarget

from phonograph.fsa import Fsa
from phonograph.fsa.search import best_paths, total_score
from phonograph.fsa.search.gpu import batch

TYPES = {torch.float32: "*fp32", torch.float64: "*fp64", torch.int32: "*i32", torch.int64: "*i64"}
builds, seen = [], set()


def compile_launch(kernel, *, grid, warmup, num_warps=4, **arguments):
    constants = {name: value for name, value in arguments.items() if name.isupper()}
    signature = {name: type_of(name, arguments[name]) for name in kernel.arg_names}
    if (key := repr((kernel, signature, constants))) in seen:
        return
    seen.add(key)
    for target in (80, 90):
        source = triton.compiler.ASTSource(kernel, signature, constants)
        code = triton.compile(source, GPUTarget("cuda", target, 32), {"num_warps": num_warps}).asm
        builds.append(
            {"kernel": kernel.__name__, "target": target, "ptx": code["ptx"], "machine_code": len(code["cubin"])}
        )


def type_of(name, value):
    return "constexpr" if name.isupper() else TYPES[value.dtype] if torch.is_tensor(value) else "i32"


def complete_graph(states):
    sources, destinations = np.divmod(np.arange(states * (states + 1)), states + 1)
    return Fsa(states + 1, sources, destinations, np.where(destinations == states, -1, 0))


triton.JITFunction.run = compile_launch
batch.IS_INTERPRETED = True  # Lets tensors on the CPU through to the launches, which are only compiled.
for states, dtype in ((8, torch.float32), (200, torch.float32), (8, torch.float64)):
    scores = torch.zeros(2, 3, 1, dtype=dtype)
    total_score(complete_graph(states), scores, posteriors=True, arc_counts=True, backend="triton")
    if dtype == torch.float32:
        best_paths(complete_graph(states), scores, backend="triton")
print(json.dumps(builds))
