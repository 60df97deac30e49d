"""A user's program: NeMo's unmodified losses against references. Prints the errors as JSON.

Usage: nemo_losses.py FOLDER... Each folder holds a `nemo`; its own losses are loaded in turn.
"""

import importlib
import json
import os
import sys
import types
import warnings

import torch
import torchaudio

LOSSES = "nemo.collections.asr.parts.numba.rnnt_loss"
BATCH, TIME, WORDS, VOCABULARY = 3, 9, 4, 12
BLANK = VOCABULARY - 1


def load(folder):
    """Import the losses alone: the packages above them would import all of NeMo's dependencies."""
    for name in [name for name in sys.modules if name.startswith("nemo")]:
        del sys.modules[name]
    parts = LOSSES.split(".")
    for depth in range(1, len(parts)):
        package = sys.modules[".".join(parts[:depth])] = types.ModuleType(".".join(parts[:depth]))
        package.__path__ = [os.path.join(folder, *parts[:depth])]
    return importlib.import_module(LOSSES + ".rnnt_pytorch")


def lattice(moves, times, words):
    """-log of the sum over paths. `moves(b, t, u)` yields (frames, words, log probability)."""
    losses = []
    for b, (last, count) in enumerate(zip(times.tolist(), words.tolist())):
        reached = {(0, 0): [torch.zeros((), dtype=torch.float64)]}
        for t in range(last):
            for u in range(count + 1):
                if (t, u) not in reached:
                    continue
                here = torch.stack(reached[t, u]).logsumexp(0)
                for frames, emitted, score in moves(b, t, u):
                    if not emitted or (u < count and t + frames < last):  # a path ends on a blank
                        reached.setdefault((t + frames, u + emitted), []).append(here + score)
        losses.append(-torch.stack(reached[last, count]).logsumexp(0))
    return torch.stack(losses)


def multi_blank(logits, labels, times, words, durations=(2, 4)):
    scores = logits.log_softmax(-1)

    def moves(b, t, u):
        for i, frames in enumerate((1, *durations)):
            yield frames, 0, scores[b, t, u, BLANK - i]
        yield 0, 1, scores[b, t, u, labels[b, min(u, WORDS - 1)]]

    return lattice(moves, times, words)


def tdt(logits, labels, times, words, durations=(0, 1, 2)):
    tokens, steps = (
        logits[..., :VOCABULARY].log_softmax(-1),
        logits[..., VOCABULARY:].log_softmax(-1),
    )

    def moves(b, t, u):
        for i, frames in enumerate(durations):
            if frames:
                yield frames, 0, tokens[b, t, u, BLANK] + steps[b, t, u, i]
            yield frames, 1, tokens[b, t, u, labels[b, min(u, WORDS - 1)]] + steps[b, t, u, i]

    return lattice(moves, times, words)


def torchaudio_loss(logits, labels, times, words):
    numbers = (tensor.int() for tensor in (labels, times, words))
    return torchaudio.functional.rnnt_loss(logits.float(), *numbers, blank=BLANK, reduction="none")


def compare(loss, reference, width=VOCABULARY, dtype=torch.float32):
    """The larger of the loss's relative error and the gradients' absolute one."""
    logits = torch.randn(BATCH, TIME, WORDS + 1, width).to(dtype)
    rest = (
        torch.randint(0, BLANK - 2, (BATCH, WORDS)),
        torch.tensor([9, 7, 8]),
        torch.tensor([4, 2, 3]),
    )
    ours, theirs = logits.cuda().requires_grad_(), logits.double().requires_grad_()
    got, expected = loss(ours, *(tensor.cuda() for tensor in rest)), reference(theirs, *rest)
    got.sum().backward()
    expected.sum().backward()
    errors = [(got.cpu() / expected - 1).abs().max(), (ours.grad.cpu() - theirs.grad).abs().max()]
    return torch.stack([error.double() for error in errors]).max().item()


def errors(nemo):
    rnnt = nemo.RNNTLossNumba(blank=BLANK, reduction="none")
    return {
        "rnnt": compare(rnnt, torchaudio_loss),
        "rnnt fp16": compare(rnnt, torchaudio_loss, dtype=torch.float16),
        "multi-blank": compare(nemo.MultiblankRNNTLossNumba(BLANK, [2, 4], "none"), multi_blank),
        "tdt": compare(nemo.TDTLossNumba(BLANK, [0, 1, 2], "none"), tdt, VOCABULARY + 3),
    }


if __name__ == "__main__":
    warnings.filterwarnings("ignore", module="numba")
    print(json.dumps([errors(load(folder)) for folder in sys.argv[1:]]))
