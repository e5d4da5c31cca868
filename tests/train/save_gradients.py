"""Train for three steps, alone or under torchrun, and save the gradients of the first beside the model."""

import sys
from pathlib import Path

import numpy as np
import torch
from torch.optim.optimizer import register_optimizer_step_pre_hook

from phonograph.train import Config, Job, train

gradients = []


def note(optimizer, *_):
    gradients.append(torch.cat([weights.grad.flatten() for weights in optimizer.param_groups[0]["params"]]))


# Clipping would hide a gradient that is right but for its scale.
torch.nn.utils.clip_grad_norm_ = lambda *_: None
register_optimizer_step_pre_hook(note)
corpus, output = map(Path, sys.argv[1:])
config = Config(steps=3, batch_seconds=25, narrow=16, wide=16, dilations=(1,), precision="float32", augment=1)
if train(Job((corpus,), output, config=config)):
    np.save(output / "gradients.npy", gradients[0].numpy())
