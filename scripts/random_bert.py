"""Writes a small BERT with random weights, which knows only the word pieces of sums in every form.

    python scripts/random_bert.py FOLDER SEED

It is the encoder of configs/genbert-scratch.toml. scripts/experiments calls this.
"""

import json
import math
import random
import struct
import sys
from pathlib import Path

LAYERS, WIDTH, HEADS, POSITIONS = 3, 128, 4, 512
# BERT's own.
DEVIATION = 0.02
PIECES = [
    *["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "@", "\\", "+", "-", ".", "10", "100", "1000", "10000"],
    *(prefix + character for prefix in ["", "##"] for character in "0123456789e"),
]


def shapes() -> dict[str, list[int]]:
    tables = {"word": len(PIECES), "position": POSITIONS, "token_type": 2}
    layer = {
        **{f"attention.{part}": [WIDTH, WIDTH] for part in ["self.query", "self.key", "self.value", "output.dense"]},
        "intermediate.dense": [4 * WIDTH, WIDTH],
        "output.dense": [WIDTH, 4 * WIDTH],
        "attention.output.LayerNorm": [WIDTH],
        "output.LayerNorm": [WIDTH],
    }
    biased = {f"encoder.layer.{at}.{name}": shape for at in range(LAYERS) for name, shape in layer.items()}
    biased["embeddings.LayerNorm"] = [WIDTH]
    return {
        **{f"embeddings.{name}_embeddings.weight": [rows, WIDTH] for name, rows in tables.items()},
        **{f"{name}.weight": shape for name, shape in biased.items()},
        **{f"{name}.bias": shape[:1] for name, shape in biased.items()},
    }


def safetensors(rng: random.Random) -> bytes:
    header, data = {}, b""
    for name, shape in shapes().items():
        count, constant = math.prod(shape), float(name.endswith("LayerNorm.weight"))
        values = [rng.gauss(0, DEVIATION) if len(shape) == 2 else constant for _ in range(count)]
        header[name] = {"dtype": "F32", "shape": shape, "data_offsets": [len(data), len(data) + 4 * count]}
        data += struct.pack(f"<{count}f", *values)
    text = json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text + data


def main() -> None:
    folder, seed = Path(sys.argv[1]), int(sys.argv[2])
    config = {
        "model_type": "bert",
        "vocab_size": len(PIECES),
        "hidden_size": WIDTH,
        "intermediate_size": 4 * WIDTH,
        "num_hidden_layers": LAYERS,
        "num_attention_heads": HEADS,
        "hidden_act": "gelu",
        "max_position_embeddings": POSITIONS,
    }
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "vocab.txt").write_text("\n".join(PIECES) + "\n")
    (folder / "model.safetensors").write_bytes(safetensors(random.Random(seed)))


if __name__ == "__main__":
    main()
