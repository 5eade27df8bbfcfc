"""PyTorch's side of bench_engine.py, and the reference for numprobe's encoders.

    python scripts/torch_encoder.py train|infer|states f32|bf16 MODEL BATCHES.json

A batch is a list of sequences of token ids, and is padded under a mask. `train` and `infer` print the seconds that
each batch took. `states` prints each sequence's last layer.
"""

import argparse
import json
import time
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModel

Batch = list[list[int]]


class Encoder:
    def __init__(self, name: str, bf16: bool) -> None:
        self.model = AutoModel.from_pretrained(name, dtype=torch.float32, add_pooling_layer=False)
        self.head = torch.nn.Linear(self.model.config.hidden_size, 1, bias=False)
        self.weights = [*self.model.parameters(), *self.head.parameters()]
        self.optimizer = torch.optim.AdamW(self.weights, lr=1e-5, fused=True)
        self.bf16 = bf16

    def encode(self, batch: Batch) -> tuple[Any, Any]:
        width, padding = max(map(len, batch)), self.model.config.pad_token_id
        ids = torch.tensor([ids + [padding] * (width - len(ids)) for ids in batch])
        mask = torch.arange(width) < torch.tensor([[len(ids)] for ids in batch])
        with torch.autocast("cpu", torch.bfloat16, enabled=self.bf16):
            return self.model(input_ids=ids, attention_mask=mask).last_hidden_state.float(), mask

    def infer(self, batch: Batch) -> list[Any]:
        with torch.inference_mode():
            return [rows[: len(ids)] for rows, ids in zip(self.encode(batch)[0], batch, strict=True)]

    def train(self, batch: Batch) -> None:
        """One step with dropout, towards pointing at each sequence's middle."""
        self.model.train()
        states, mask = self.encode(batch)
        scores = self.head(states).squeeze(-1).masked_fill(~mask, -torch.inf)
        torch.nn.functional.cross_entropy(scores, torch.tensor([len(ids) // 2 for ids in batch])).backward()
        torch.nn.utils.clip_grad_norm_(self.weights, 1.0)
        self.optimizer.step()
        self.optimizer.zero_grad()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("work", choices=["train", "infer", "states"])
    parser.add_argument("precision", choices=["f32", "bf16"])
    parser.add_argument("model")
    parser.add_argument("batches", type=Path)
    args = parser.parse_args()
    encoder, batches = Encoder(args.model, args.precision == "bf16"), json.loads(args.batches.read_text())
    if args.work == "states":
        print(json.dumps([rows.flatten().tolist() for batch in batches for rows in encoder.infer(batch)]))
        return
    seconds = []
    for batch in batches:
        started = time.perf_counter()
        getattr(encoder, args.work)(batch)
        seconds.append(time.perf_counter() - started)
    print(json.dumps(seconds))


if __name__ == "__main__":
    main()
