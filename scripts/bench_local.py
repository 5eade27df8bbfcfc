"""Times `--model hf:` beside transformers' batched `generate`, and counts the answers that differ.

    python scripts/bench_local.py target/release/numprobe drop:dev --model google/flan-t5-small

Both answer the same seeded sample of questions. numprobe is timed as a whole process; transformers
without its imports and loading.
"""

import argparse
import json
import os
import random
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from ask_transformers import answer, load
from transformers import AutoTokenizer


def timed(run: Callable[[], dict[str, str]]) -> tuple[dict[str, str], dict[str, float]]:
    wall, cpu = time.monotonic(), sum(os.times()[:4])
    answers = run()
    return answers, {"seconds": round(time.monotonic() - wall, 2), "cpu_seconds": round(sum(os.times()[:4]) - cpu, 2)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("numprobe", type=Path)
    parser.add_argument("data")
    parser.add_argument("--model", default="google/flan-t5-small", help="a model that generates")
    parser.add_argument("--items", type=int, default=128)
    parser.add_argument("--max-new-tokens", type=int, default=32)
    parser.add_argument("--batch", type=int, default=8, help="of transformers")
    args = parser.parse_args()
    lines = subprocess.check_output([args.numprobe, "perturb", args.data, "--perturb", "none", "--gold", "paper"])
    sample = random.Random(0).sample(lines.splitlines(), args.items)
    items = [json.loads(line) for line in sample]
    model, tokenizer = load(args.model), AutoTokenizer.from_pretrained(args.model)
    with tempfile.TemporaryDirectory() as folder:
        data, template = Path(folder, "data.jsonl"), Path(folder, "template")
        data.write_bytes(b"\n".join(sample))
        template.write_text("{{ passage }}\n{{ question }}")
        command = [args.numprobe, "predict", data, "--model", f"hf:{args.model}", "--template", template]
        command += ["--max-new-tokens", str(args.max_new_tokens)]
        ours, our_time = timed(lambda: json.loads(subprocess.check_output(command)))
    theirs, their_time = timed(lambda: answer(model, tokenizer, items, args.max_new_tokens, args.batch))
    figures = {
        "items": len(items),
        "different": sum(ours[key] != theirs[key] for key in theirs),
        "numprobe": our_time,
        "transformers": their_time,
        "speedup": round(their_time["seconds"] / our_time["seconds"], 2),
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
