"""Measures numprobe's tensor engine beside PyTorch, on the same threads and the same DROP questions.

    scripts/bench-engine [DATA]

The last line holds the ratios to PyTorch in f32, each above 1 where numprobe is better. `generate` is the lesser of
the two models' ratios.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import torch
from ask_transformers import Item, answer, load
from huggingface_hub import snapshot_download
from transformers import AutoTokenizer

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
GENERATORS = ["google/flan-t5-small", "HuggingFaceTB/SmolLM2-135M-Instruct"]
SCRIPTS = Path(__file__).resolve().parent
CHECK_KIT = SCRIPTS.parent.parent / "shared/data/drop/dev_sample.json.gz"
BATCH = 8
MAX_TOKENS = 384
NEW_TOKENS = 32


def fetch(name: str) -> str:
    files = ["config.json", "generation_config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"]
    return str(snapshot_download(name, allow_patterns=files))


def run(command: list[Any]) -> tuple[Any, float]:
    """The program's output as JSON, and its peak memory in MB."""
    # A child's peak starts at the size of the process that forked it, so a small one stands between.
    wrapper = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    output = subprocess.check_output([sys.executable, "-c", wrapper, *command], text=True)
    printed, _, peak = output.rstrip().rpartition("\n")
    return json.loads(printed), int(peak) / (1e6 if sys.platform == "darwin" else 1e3)


def batches_by_length(items: list[Item], count: int) -> list[list[list[int]]]:
    """Sorted first, so that PyTorch has little to pad. The longest batch comes first as well, to warm up."""
    tokenizer, sample = AutoTokenizer.from_pretrained(fetch(ENCODER)), random.Random(0).sample(items, count * BATCH)
    pairs = (tokenizer(item["question"], item["passage"], truncation=True, max_length=MAX_TOKENS) for item in sample)
    sequences = sorted((pair["input_ids"] for pair in pairs), key=len)
    batches = [sequences[start : start + BATCH] for start in range(0, len(sequences), BATCH)]
    return [batches[-1], *batches]


def encoder_ratios(programs: Path, items: list[Item], rounds: int, folder: Path) -> dict[str, float]:
    batches, path = batches_by_length(items, 6), folder / "batches.json"
    path.write_text(json.dumps(batches))
    tokens = sum(len(ids) for batch in batches[1:] for ids in batch)
    padded = sum(len(batch[-1]) * len(batch) for batch in batches[1:])
    print(f"{ENCODER}: batches of {BATCH}, {tokens} tokens, to which PyTorch adds {padded / tokens - 1:.0%} of padding")
    sides: dict[str, list[Any]] = {
        "numprobe": [programs / "examples/bench_encoder"],
        "pytorch": [sys.executable, SCRIPTS / "torch_encoder.py"],
    }
    # Without these instructions bf16 is emulated, and takes minutes.
    precisions = ["f32", "bf16"] if torch.cpu._is_avx512_bf16_supported() else ["f32"]
    figures: dict[tuple[str, str, str], list[float]] = {}
    for work, precision in [(work, precision) for work in ["train", "infer"] for precision in precisions]:
        found: dict[str, list[tuple[float, float]]] = {side: [] for side in sides}
        for side in [*sides] * (rounds if precision == "f32" else 1):
            seconds, peak = run([*sides[side], work, precision, fetch(ENCODER), path])
            found[side].append((tokens / sum(seconds[1:]), peak))
        for side, runs in found.items():
            speed, peak = figures[work, precision, side] = [statistics.median(x) for x in zip(*runs, strict=True)]
            print(f"  {work:5} {precision:4} {side:8} {speed:7.0f} tokens/s {peak:6.0f} MB", flush=True)
    return {
        "train": figures["train", "f32", "numprobe"][0] / figures["train", "f32", "pytorch"][0],
        "infer": figures["infer", "f32", "numprobe"][0] / figures["infer", "f32", "pytorch"][0],
        "memory": figures["train", "f32", "pytorch"][1] / figures["train", "f32", "numprobe"][1],
    }


def generation_ratio(programs: Path, name: str, items: list[Item], folder: Path) -> float:
    """numprobe is timed as a whole process, and transformers without its imports and loading."""
    data, template, files = folder / "data.jsonl", folder / "template", fetch(name)
    data.write_text("".join(json.dumps(item) + "\n" for item in items))
    template.write_text("{{ passage }}\n{{ question }}")
    command: list[Any] = [programs / "numprobe", "predict", data, "--model", f"hf:{files}", "--template", template]
    model, tokenizer = load(files), AutoTokenizer.from_pretrained(files)
    started = time.monotonic()
    ours = json.loads(subprocess.check_output([*command, "--max-new-tokens", str(NEW_TOKENS)]))
    between = time.monotonic()
    theirs = answer(model, tokenizer, items, NEW_TOKENS, BATCH)
    our_time, their_time = between - started, time.monotonic() - between
    different = sum(ours[key] != theirs[key] for key in theirs)
    passages = len({item["passage"] for item in items})
    print(f"{name}: {len(items)} questions on {passages} passages, {different} answers differ")
    print(f"  numprobe {our_time:.1f} s, transformers {their_time:.1f} s: {their_time / our_time:.2f}", flush=True)
    return their_time / our_time


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("programs", type=Path, help="the folder of a release build")
    parser.add_argument("data", nargs="?", default=str(CHECK_KIT) if CHECK_KIT.exists() else "drop:dev")
    parser.add_argument("--rounds", type=int, default=3, help="for the encoder, of which the median counts")
    parser.add_argument("--questions", type=int, default=48, help="for each model that generates")
    args = parser.parse_args()
    threads = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    os.environ.update(dict.fromkeys(["RAYON_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"], str(threads)))
    torch.set_num_threads(threads)
    print(f"PyTorch {torch.__version__}, {threads} threads")
    convert = [args.programs / "numprobe", "perturb", args.data, "--perturb", "none", "--gold", "paper"]
    items = [json.loads(line) for line in subprocess.check_output(convert).splitlines()]
    with tempfile.TemporaryDirectory() as folder:
        ratios = encoder_ratios(args.programs, items, args.rounds, Path(folder))
        questions = random.Random(0).sample(items, args.questions)
        ratios["generate"] = min(generation_ratio(args.programs, name, questions, Path(folder)) for name in GENERATORS)
    print(json.dumps({key: round(ratios[key], 2) for key in ["train", "infer", "generate", "memory"]}))


if __name__ == "__main__":
    main()
