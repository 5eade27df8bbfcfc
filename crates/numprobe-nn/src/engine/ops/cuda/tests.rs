//! Each kernel beside that of the CPU.

use candle_core::{Device, Result, Tensor, Var};

use crate::engine::likelihood::Distributions;
use crate::engine::ops::testing::{assert_close, gpu, random};
use crate::engine::ops::{
    Activation, AdamStep, Attention, Context, Dropout, Mode, Precision, Tape, Weight, depthwise,
    layer_norm, linear, rows, squared_norms,
};

const DROPOUT: Dropout = Dropout { seed: u64::MAX / 7, rate: 0.2 };

/// On random inputs of these shapes, both devices give the same values and the same gradients.
#[track_caller]
fn assert_as_on_cpu(
    tolerance: f32,
    shapes: &[&[usize]],
    work: impl Fn(&[Tensor], &Tape) -> Result<Tensor>,
) {
    let results_on = |device: &Device| -> Result<Vec<Tensor>> {
        let inputs = shapes.iter().enumerate().map(|(at, shape)| random(&at.to_string(), shape));
        let inputs = inputs.map(|input| input.to_device(device)).collect::<Result<Vec<_>>>()?;
        let tracked = inputs.iter().map(|input| Ok(Var::from_tensor(input)?.into_inner()));
        let (tracked, tape) = (tracked.collect::<Result<Vec<_>>>()?, Tape::default());
        let (answered, out) = (work(&inputs, &tape)?, work(&tracked, &tape)?);
        let loss = (random("upstream", out.dims()).to_device(device)? * &out)?.sum_all()?;
        let mut gradients = tape.backward(&loss)?;
        let gradients = tracked.iter().map(|input| gradients.remove(input).unwrap());
        Ok([answered, out].into_iter().chain(gradients).collect())
    };
    let (found, expected) = (results_on(&gpu()).unwrap(), results_on(&Device::Cpu).unwrap());
    for (found, expected) in found.iter().zip(&expected) {
        assert_close(found, expected, tolerance);
    }
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn linear_is_as_on_the_cpu() {
    for (precision, tolerance) in [(Precision::F32, 1e-4), (Precision::Bf16, 0.08)] {
        for (count, inputs, outputs) in [(70, 40, 50), (1, 9, 1), (33, 1, 3)] {
            let shapes: [&[usize]; _] =
                [&[count, inputs], &[outputs, inputs], &[outputs], &[count, outputs]];
            assert_as_on_cpu(tolerance, &shapes, |x, tape| {
                let precision = if x[0].device().is_cpu() { Precision::F32 } else { precision };
                let weight = Weight::new(&x[1], Mode { precision, training: true })?;
                let bare = linear(&x[0], &weight, None, Some(&x[3]), tape)?;
                linear(&x[0], &weight, Some(&x[2]), Some(&bare), tape)
            });
        }
    }
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn operations_on_each_row_are_as_on_the_cpu() {
    const X: &[usize] = &[41, 70];
    assert_as_on_cpu(1e-4, &[X, &[70], &[70]], |x, tape| {
        layer_norm(&x[0], &x[1], &x[2], 1e-5, tape)
    });
    assert_as_on_cpu(1e-4, &[X, X], |x, tape| DROPOUT.apply(&x[0], Some(&x[1]), tape));
    for kind in [Activation::Relu, Activation::Gelu, Activation::GeluNew, Activation::Silu] {
        assert_as_on_cpu(1e-4, &[X], |x, tape| {
            let halves = (&x[0] * 5.0)?.chunk(2, 1)?;
            kind.apply(&kind.apply(&halves[0], None, tape)?, Some(&halves[1]), tape)
        });
    }
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn operations_across_rows_are_as_on_the_cpu() {
    assert_as_on_cpu(1e-4, &[&[41, 20], &[5, 20], &[20]], |x, tape| {
        depthwise(&x[0], &x[1], &x[2], &[1, 30, 3, 7], tape)
    });
    for (shape, count) in [(&[9, 130][..], 5), (&[9, 20], 700), (&[300], 900)] {
        let chosen = Vec::from_iter((0..count).map(|at: u32| at * at % shape[0] as u32));
        assert_as_on_cpu(1e-4, &[shape], |x, _| rows(&x[0], &chosen));
    }
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn attention_is_as_on_the_cpu() {
    for (size, causal, dropout) in [
        (16, true, None),
        (32, false, Some(DROPOUT)),
        (64, true, Some(DROPOUT)),
        (128, false, None),
    ] {
        let width = 2 * size;
        let attention = Attention { causal, dropout, ..Attention::new(2, width, Precision::F32) };
        assert_as_on_cpu(2e-4, &[&[76, 3 * width]], |x, tape| {
            attention.within(&(&x[0] * 2.0)?, &[5, 1, 70], tape)
        });
        assert_as_on_cpu(2e-4, &[&[8, width], &[47, 2 * width]], |x, tape| {
            attention.across(&x[0], &x[1], [&[1, 7], &[38, 9]], tape)
        });
    }
    assert_as_on_cpu(2e-4, &[&[4, 64], &[11, 128], &[6, 128]], |x, _| {
        let contexts = [Context::new(1, &x[1])?, Context::new(2, &x[2])?, Context::new(1, &x[1])?];
        Attention::new(2, 64, Precision::F32).apply(&x[0], &contexts)
    });
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn the_likelihood_of_right_words_is_as_on_the_cpu() {
    assert_as_on_cpu(1e-4, &[&[3, 1100]], |x, tape| {
        let mut all = Distributions::default();
        let right = all.add_with_right(&(&x[0] * 9.0)?, &[0, 1099, 512], tape)?;
        all.loss([(vec![right[..2].to_vec(), vec![right[2]]], 1.0), (vec![vec![right[1]]], 0.5)])
    });
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn the_optimizer_is_as_on_the_cpu() -> Result<()> {
    const SHAPE: [usize; 2] = [3, 7000];
    let (betas, corrections) = ([0.9, 0.99], [0.3, 0.1]);
    let step =
        AdamStep { rate: 0.1, betas, corrections, epsilon: 1e-3, scale: 0.5, l2: 0.3, decay: 0.2 };
    let results_on = |device: &Device| -> Result<_> {
        let weight = Var::from_tensor(&random("weight", &SHAPE).to_device(device)?)?;
        let mut moments = [weight.zeros_like()?, weight.zeros_like()?];
        for name in ["first", "second"] {
            step.apply(&weight, &mut moments, &random(name, &SHAPE).to_device(device)?)?;
        }
        let norms = squared_norms(&[&weight, &moments[1].get(1)?.narrow(0, 5, 9)?])?;
        Ok([weight.detach(), Tensor::from_iter(norms.iter().map(|&norm| norm as f32), device)?])
    };
    for (found, expected) in results_on(&gpu())?.iter().zip(&results_on(&Device::Cpu)?) {
        assert_close(found, expected, 1e-4);
    }
    Ok(())
}
