"""Small local things under the names that the manual uses, so that its commands run as they are written."""

import json
import math
import shutil
import struct
from pathlib import Path

from mock_server import write_sums

ROOT = Path(__file__).resolve().parents[2]
WIDTH = 8
DATASETS = ["svamp", "drop:dev", "gsm8k:test", "gsm8k:train", "DATA", "questions.csv"]
LANGUAGE_MODELS = [
    "google/flan-t5-small",
    "google/flan-t5-base",
    "HuggingFaceTB/SmolLM2-135M-Instruct",
    "my-checkpoint",
]

# What Python in the manual leaves to the reader.
PYTHON = "from mock_server import answer as my_model\n"

SHELL = r"""
set -e -o pipefail
# Every server is the test's own, and what would take long is cut short.
numprobe() {
  local words=()
  while [ $# -gt 0 ]; do
    case $1 in
      --base-url) words+=("$1" "$OPENAI_BASE_URL"); shift ;;
      --count) words+=("$1" 200); shift ;;
      *) words+=("$1") ;;
    esac
    shift
  done
  if [ "${words[0]}" = train ]; then words+=(--steps 1); fi
  command numprobe "${words[@]}"
}
# Other projects' programs. Those that answer requests give 7 for each.
reply() { sed -E 's/.*"(custom_)?id": ?"([0-9a-f]+)".*/{"id": "\2", "answer": "7"}/' "$1"; }
vllm() { reply "$3" >"$5"; }
lm_eval() { mkdir -p results && reply task/requests.jsonl >results/replies.jsonl; }
inspect() { lm_eval; }
llama-server() { :; }
llama-quantize() { :; }
python() { test -f "$1"; }
"""


def furnish(folder):
    for index, name in enumerate(DATASETS):
        write_sums(folder / name, 12 + index)
    farms = [{"passage": f"Ada has {hens} hens.", "question": "How many?", "answer": hens} for hens in range(60)]
    (folder / "drop:train").write_text(json.dumps(farms))
    for name in LANGUAGE_MODELS:
        write_llama(folder / name)
    write_bert(folder / "sentence-transformers/all-MiniLM-L6-v2")
    for name in ["configs", "scripts"]:
        shutil.copytree(ROOT / name, folder / name)
    (folder / ".config/fish/completions").mkdir(parents=True)
    (folder / "predictions.json").write_text('{"q": "7"}')
    (folder / "replies.jsonl").write_text('{"id": "q", "answer": "7"}')


def write_llama(folder):
    """It knows no word, and ends its reply at once."""
    parts = [f"self_attn.{name}_proj" for name in "qkvo"] + [f"mlp.{name}_proj" for name in ["gate", "up", "down"]]
    shapes = {f"model.layers.0.{part}.weight": [WIDTH, WIDTH] for part in parts}
    shapes |= {f"{name}.weight": [WIDTH, WIDTH] for name in ["model.embed_tokens", "lm_head"]}
    norms = ["norm", "layers.0.input_layernorm", "layers.0.post_attention_layernorm"]
    shapes |= {f"model.{name}.weight": [WIDTH] for name in norms}
    config = {"model_type": "llama", "architectures": ["LlamaForCausalLM"], "hidden_act": "silu", "eos_token_id": 0}
    write_model(folder, config | {"num_hidden_layers": 1, "rms_norm_eps": 1e-6}, shapes)
    words = {"type": "WordLevel", "vocab": {"end": 0, "?": 1}, "unk_token": "?"}
    (folder / "tokenizer.json").write_text(json.dumps({"model": words, "pre_tokenizer": {"type": "WhitespaceSplit"}}))


def write_bert(folder):
    tables = {"word": WIDTH, "position": 512, "token_type": 2}
    shapes = {f"embeddings.{name}_embeddings.weight": [rows, WIDTH] for name, rows in tables.items()}
    parts = [f"attention.self.{name}" for name in ["query", "key", "value"]] + ["intermediate.dense"]
    parts += [f"{block}.{name}" for block in ["attention.output", "output"] for name in ["dense", "LayerNorm"]]
    for name in ["embeddings.LayerNorm", *(f"encoder.layer.{layer}.{part}" for layer in range(4) for part in parts)]:
        shapes |= {f"{name}.weight": [WIDTH] * (1 if name.endswith("Norm") else 2), f"{name}.bias": [WIDTH]}
    write_model(folder, {"model_type": "bert", "hidden_act": "gelu", "num_hidden_layers": 4}, shapes)
    (folder / "vocab.txt").write_text("[PAD] [UNK] [CLS] [SEP] [MASK] . ? 37".replace(" ", "\n"))


def write_model(folder, config, shapes):
    """With weights that are all zero."""
    header, size = {}, 0
    for name, shape in shapes.items():
        header[name] = {"dtype": "F32", "shape": shape, "data_offsets": [size, size := size + 4 * math.prod(shape)]}
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 8)
    sizes = dict.fromkeys(["vocab_size", "hidden_size", "intermediate_size"], WIDTH)
    folder.mkdir(parents=True)
    (folder / "model.safetensors").write_bytes(struct.pack("<Q", len(text)) + text + bytes(size))
    config = config | sizes | {"num_attention_heads": 2, "max_position_embeddings": 512}
    (folder / "config.json").write_text(json.dumps(config))
