"""Train any network with LF-MMI. The features are synthetic: each phone is a noisy pattern that lasts five frames."""

import random

import torch

from phonograph.graphs import Lexicon, MmiTrainingGraphCompiler, estimate_bigram_phone_lm
from phonograph.losses import LFMMILoss

words = {"cat": "K AE T", "tack": "T AE K", "act": "AE K T", "sat": "S AE T", "ask": "AE S K"}
lexicon = Lexicon.from_pronunciations(words)
transcripts = [" ".join(random.choices(list(words), k=4)) for _ in range(200)]
bigram = estimate_bigram_phone_lm(lexicon, transcripts, oov=None)
mmi = LFMMILoss(MmiTrainingGraphCompiler(lexicon, bigram, oov=None))

patterns = torch.randn(len(lexicon.phones), 20)
network = torch.nn.Sequential(torch.nn.Linear(20, 64), torch.nn.ReLU(), torch.nn.Linear(64, len(lexicon.phones)))
optimiser = torch.optim.Adam(network.parameters(), lr=0.01)

for step in range(101):
    texts = random.sample(transcripts, 8)
    phones = [[lexicon.phones[phone] for word in text.split() for phone in words[word].split()] for text in texts]
    features = patterns[torch.tensor(phones)].repeat_interleave(5, dim=1) + torch.randn(8, 60, 20)
    score, kept_frames, _ = mmi(network(features), texts)  # batch x frames x tokens, and a transcript for each row
    loss = -score / kept_frames
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()
    if step % 20 == 0:
        print(f"step {step}: loss {loss.item():.3f} per frame")
