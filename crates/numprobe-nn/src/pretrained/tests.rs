//! Tiny random models, decoded in every way that a batch allows.

use std::collections::VecDeque;
use std::sync::Mutex;

use candle_core::{Device, Tensor};
use numprobe_core::answerer::Request;
use serde_json::json;
use tokenizers::Tokenizer;
use tokenizers::models::wordlevel::WordLevel;

use super::batch::{Batch, Prompt};
use super::decoder::Decoder;
use super::limits::Limits;
use super::reply::{Draft, Rules};
use super::{llama, t5};
use crate::engine::ops::testing::{RandomWeights, assert_close, with_twins};
use crate::engine::ops::{Cache, Mode, Precision};
use crate::engine::weights::Weights;

const FAMILIES: [&str; 3] = ["qwen2", "gemma3_text", "t5"];
const VOCABULARY: usize = 12;
const PROMPTS: usize = 12;
const ALONE: Limits =
    Limits { rows: 1, step_tokens: 999, free_tokens: 0, cache_bytes: [usize::MAX; 2] };

fn model(family: &str, precision: Precision, device: &Device) -> Box<dyn Decoder> {
    let weights = Weights::new(RandomWeights, device, Mode { precision, training: false });
    let config = json!({
        "model_type": family, "vocab_size": VOCABULARY, "tie_word_embeddings": true,
        "hidden_size": 24, "intermediate_size": 30, "num_hidden_layers": 2, "head_dim": 10,
        "num_attention_heads": 4, "num_key_value_heads": 2, "hidden_act": "silu", "rms_norm_eps": 1e-6,
        "max_position_embeddings": 999, "sliding_window": 21, "sliding_window_pattern": 2,
        "d_model": 24, "d_kv": 7, "d_ff": 30, "num_heads": 3, "num_layers": 2,
    });
    match family {
        "t5" => Box::new(t5::T5::load(&weights, &serde_json::from_value(config).unwrap()).unwrap()),
        _ => {
            Box::new(llama::Llama::load(&weights, &llama::Config::parse(config).unwrap()).unwrap())
        }
    }
}

/// For each prompt, the logits that each of its tokens was chosen from; and the steps that it took.
fn decode(
    family: &str,
    (precision, device): (Precision, &Device),
    limits: Limits,
    reply: usize,
) -> (Vec<Vec<f32>>, usize) {
    // Their beginnings are alike for different lengths, and the last two are the same.
    let prompts = (0..PROMPTS).map(|number| {
        let own = number.min(PROMPTS - 2);
        let token = |at: usize| {
            (if at < 3 * own { at * at / 5 } else { at * (own + 2) } % VOCABULARY) as u32
        };
        let mut request = Request::new(String::new(), String::new(), number.to_string());
        request.max_new_tokens = Some(reply + number % 3);
        Prompt {
            tokens: (0..5 * own + 1).map(token).collect(),
            draft: Draft::new((number, &request), 0, 999, None),
        }
    });
    let (decoder, mut waiting) = (model(family, precision, device), VecDeque::from_iter(prompts));
    let mut batch =
        Batch::new(&*decoder, limits, Cache::new(decoder.cache_shape(), precision, device));
    let rules = Rules { temperature: 0.3, stop: Vec::new(), end_tokens: Vec::new() };
    let (tokenizer, seen) =
        (Tokenizer::new(WordLevel::default()), Mutex::new(vec![Vec::new(); PROMPTS]));
    let mut steps = 0;
    while batch.fill(&mut waiting).map(|()| !batch.is_empty()).unwrap() {
        let write = |draft: &mut Draft, logits: &[f32]| {
            seen.lock().unwrap()[draft.request].extend(logits);
            draft.write(logits, &rules, &tokenizer)
        };
        batch.step(write).unwrap();
        steps += 1;
    }
    (seen.into_inner().unwrap(), steps)
}

#[test]
fn no_logit_depends_on_company_on_guesses_or_on_a_pause() {
    let together = Limits { rows: 64, ..ALONE };
    for (family, precision) in
        FAMILIES.into_iter().zip([Precision::F32, Precision::Bf16, Precision::F32])
    {
        let (expected, steps) = decode(family, (precision, &Device::Cpu), ALONE, 120);
        let steps_under = |limits| {
            let (found, steps) = decode(family, (precision, &Device::Cpu), limits, 120);
            assert!(found == expected, "{family}");
            steps
        };
        assert!(steps_under(Limits { free_tokens: 6, ..ALONE }) < steps, "no guess was right");
        let at_once = steps_under(together);
        assert!(at_once < steps / 10);
        steps_under(Limits { step_tokens: 17, free_tokens: 17, ..together });
        // Room for a few rows as they begin, but not as they grow.
        let bytes = 450
            * Cache::new(
                model(family, precision, &Device::Cpu).cache_shape(),
                precision,
                &Device::Cpu,
            )
            .bytes_per_token();
        assert!(
            steps_under(Limits { cache_bytes: [bytes; 2], free_tokens: 8, ..together }) > at_once
        );
    }
}

/// `decode_on` gives the logits of a family in a precision, under those limits.
fn assert_same_logits(decode_on: impl Fn(&str, Precision, Limits) -> Vec<Vec<f32>>) {
    let limits = Limits { rows: 7, step_tokens: 100, free_tokens: 16, ..ALONE };
    let joined = |logits: Vec<Vec<f32>>| Tensor::new(logits.concat(), &Device::Cpu).unwrap();
    for family in FAMILIES {
        let expected = decode(family, (Precision::F32, &Device::Cpu), ALONE, 20).0;
        let found = decode_on(family, Precision::F32, limits);
        assert_close(&joined(found), &joined(expected.clone()), 1e-3);
        // Past the first token, rounding may have led to another choice.
        let first =
            |all: Vec<Vec<f32>>| joined(all.iter().map(|own| own[..VOCABULARY].to_vec()).collect());
        assert_close(&first(decode_on(family, Precision::Bf16, limits)), &first(expected), 0.1);
    }
}

#[test]
fn the_twins_give_the_same_logits() {
    assert_same_logits(|family, precision, limits| {
        with_twins(|| decode(family, (precision, &Device::Cpu), limits, 20).0)
    });
}

#[cfg(feature = "cuda")]
#[test]
#[ignore = "needs an NVIDIA GPU"]
fn a_gpu_gives_the_same_logits() {
    let gpu = crate::engine::ops::testing::gpu();
    assert_same_logits(|family, precision, limits| decode(family, (precision, &gpu), limits, 20).0);
}
