"""GEMM shapes drawn from a seed, as M, N and K."""

from __future__ import annotations

import itertools
import math
import random
from typing import Callable, Tuple

Size = Tuple[int, int, int]

SHORTEST, LONGEST = 128, 16384
# The N and K of linear layers. M is the number of frames or tokens in a batch.
SPEECH_LAYERS = (
    (704, 176), (1024, 256), (512, 2048), (1536, 512), (1024, 640),  # Conformer-Transducer
    (3072, 768), (4096, 1024), (1280, 5120), (3840, 1280),  # wav2vec 2.0, Whisper
)  # fmt: skip
LANGUAGE_LAYERS = (
    (2304, 768), (1600, 6400),  # GPT-2
    (4096, 4096), (11008, 4096), (4096, 14336), (6144, 4096), (13824, 5120),  # Llama
    (896, 4864), (8960, 1536),  # Qwen2
)  # fmt: skip


def draw(seed: str, count: int = 40) -> list[tuple[str, Size]]:
    """Shapes of each kind in turn, with the kind's name."""
    chance = random.Random(seed)

    def side(least: int = SHORTEST, most: int = LONGEST) -> int:
        """Every doubling is as likely as any other. Half are multiples of 128, the rest of 8."""
        step = chance.choice((8, 128))
        return step * round(least * math.pow(most / least, chance.random()) / step)

    def square() -> Size:
        length = side()
        return length, length, length

    def skinny() -> Size:
        short, long = side(most=512), side(least=2048)
        return (short, long, side(512)) if chance.random() < 0.75 else (long, short, side(512))

    kinds: dict[str, Callable[[], Size]] = {
        "square": square,
        "skinny": skinny,
        "deep": lambda: (side(most=1536), side(most=1536), side(least=4096)),
        "any": lambda: (side(), side(), side()),
        "layer": lambda: (side(), *chance.choice(SPEECH_LAYERS + LANGUAGE_LAYERS)),
    }
    return [(kind, kinds[kind]()) for kind in itertools.islice(itertools.cycle(kinds), count)]
