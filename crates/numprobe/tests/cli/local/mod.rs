//! `--model hf:`.

mod folder;
mod hub;
mod transformers;

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use crate::support::Sandbox;

const WORDS: [&str; 8] = ["?", "one", "two", "three", "four", "five", "six", "end"];

/// The files of a Llama that counts on from the last word of its prompt, up to six. It takes eight
/// tokens, and its tokenizer would cut a prompt to two. Every byte of it is ASCII.
fn counting_model() -> BTreeMap<&'static str, String> {
    let size = WORDS.len();
    let config = json!({
        "model_type": "llama", "architectures": ["LlamaForCausalLM"], "vocab_size": size,
        "hidden_size": size, "intermediate_size": size, "num_hidden_layers": 1,
        "num_attention_heads": 2, "hidden_act": "silu", "rms_norm_eps": 1e-6,
        "max_position_embeddings": 8, "eos_token_id": [size - 1],
    });
    let vocabulary: Map<_, _> =
        WORDS.iter().zip(0..).map(|(&word, id)| (word.into(), json!(id))).collect();
    let tokenizer = json!({
        "model": {"type": "WordLevel", "vocab": vocabulary, "unk_token": "?"},
        "pre_tokenizer": {"type": "WhitespaceSplit"},
        "truncation": {"max_length": 2, "strategy": "LongestFirst", "stride": 0},
    });
    BTreeMap::from([
        ("config.json", config.to_string()),
        ("tokenizer.json", tokenizer.to_string()),
        ("model.safetensors", counting_weights(size)),
    ])
}

fn counting_weights(size: usize) -> String {
    let (mut header, mut data) = (Map::new(), Vec::new());
    let mut add = |name: &str, shape: &[usize], is_set: &dyn Fn(usize, usize) -> bool| {
        let start = data.len();
        for at in 0..shape.iter().product() {
            data.extend(if is_set(at / size, at % size) { 2f32 } else { 0.0 }.to_le_bytes());
        }
        let info = json!({"dtype": "F32", "shape": shape, "data_offsets": [start, data.len()]});
        header.insert(format!("{name}.weight"), info);
    };
    for name in ["norm", "layers.0.input_layernorm", "layers.0.post_attention_layernorm"] {
        add(&format!("model.{name}"), &[size], &|_, _| true);
    }
    for name in [
        "self_attn.q",
        "self_attn.k",
        "self_attn.v",
        "self_attn.o",
        "mlp.gate",
        "mlp.up",
        "mlp.down",
    ] {
        add(&format!("model.layers.0.{name}_proj"), &[size, size], &|_, _| false);
    }
    add("model.embed_tokens", &[size, size], &|row, column| row == column);
    add("lm_head", &[size, size], &|row, column| row == column + 1);
    let header = format!("{:2048}", Value::Object(header).to_string());
    String::from_utf8([&2048u64.to_le_bytes(), header.as_bytes(), &data].concat()).unwrap()
}

/// Each question is its own id, and with `--template template` its own prompt.
fn with_questions(questions: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    let line =
        |question| format!("{}\n", json!({"id": question, "question": question, "answer": "six"}));
    sandbox.write("data.jsonl", questions.iter().map(line).collect::<String>());
    sandbox.write("template", "{{ question }}");
    sandbox
}

fn predict(model: &str) -> [&str; 6] {
    ["predict", "data.jsonl", "--template", "template", "--model", model]
}
