//! `x Wᵀ + bias + residual`.

use candle_core::{Error, Result, Tensor};
use rayon::prelude::*;

use super::arch::Arch;
use super::matrix::{Matrix, blocks, by_rows, fused, steps};
use super::product::{BLOCK_COLUMNS, Packed, TILE_ROWS};

/// A matrix of outputs × inputs. A constant one on the CPU is kept only in packed form.
pub(crate) struct Weight {
    values: Values,
    outputs: usize,
    inputs: usize,
}

enum Values {
    Packed(Packed),
    Plain(Tensor),
}

impl Weight {
    pub(crate) fn new(weight: &Tensor) -> Result<Self> {
        let (outputs, inputs) = weight.dims2()?;
        let weight = weight.contiguous()?;
        let packed = fused(&[&weight], |weight| Packed::transposed(Arch::best(), weight[0], 1.0));
        Ok(Self { values: packed.map_or(Values::Plain(weight), Values::Packed), outputs, inputs })
    }
}

pub(crate) fn linear(
    x: &Tensor,
    weight: &Weight,
    bias: Option<&Tensor>,
    residual: Option<&Tensor>,
) -> Result<Tensor> {
    let addends: Vec<_> = bias.into_iter().chain(residual).collect();
    let packed = match &weight.values {
        Values::Packed(packed) => packed,
        Values::Plain(weight) => return plain(x, weight, &addends),
    };
    let (rows, inputs) = x.dims2()?;
    if inputs != weight.inputs {
        candle_core::bail!("linear: {inputs} inputs for a weight that takes {}", weight.inputs);
    }
    let addends = addends.iter().map(|addend| addend.broadcast_as((rows, weight.outputs)));
    let addends = addends.collect::<Result<Vec<_>>>()?;
    let tensors: Vec<_> = [x].into_iter().chain(&addends).collect();
    let out = fused(&tensors, |inputs| product(inputs[0], packed, weight.outputs, &inputs[1..]));
    let out = out.ok_or_else(|| Error::msg("linear: a constant weight needs constant inputs"))?;
    Tensor::from_vec(out, (rows, weight.outputs), x.device())
}

fn product(x: Matrix, weight: &Packed, outputs: usize, addends: &[Matrix]) -> Vec<f32> {
    let mut out = by_rows(
        x.rows,
        outputs,
        #[inline(always)]
        |row, out| {
            for addend in addends {
                out.iter_mut().zip(addend.row(row)).for_each(|(out, addend)| *out += addend);
            }
        },
    );
    // Each band reads the whole weight, so there are only as many as keep the threads busy.
    let bands = (2 * rayon::current_num_threads()).div_ceil(outputs.div_ceil(BLOCK_COLUMNS));
    let height = x.rows.div_ceil(bands).clamp(64, 1024).next_multiple_of(TILE_ROWS);
    let heights = steps(x.rows, height).map(|rows| rows.len());
    blocks(&mut out, outputs, heights, BLOCK_COLUMNS).into_par_iter().for_each(|mut block| {
        weight.multiply(x.with_rows(block.rows), block.columns.start, &mut block.out);
    });
    out
}

fn plain(x: &Tensor, weight: &Tensor, addends: &[&Tensor]) -> Result<Tensor> {
    let product = x.contiguous()?.matmul(&weight.t()?)?;
    addends.iter().try_fold(product, |sum, addend| sum.broadcast_add(addend))
}

#[cfg(test)]
mod tests {
    use candle_core::Var;

    use super::*;
    use crate::ops::testing::{assert_close, random};

    #[test]
    fn equals_its_twin() -> Result<()> {
        for (rows, inputs, outputs) in [(1, 5, 2), (7, 300, 150), (203, 33, 40), (9, 20, 600)] {
            let x = random("x", &[rows, inputs + 3]).narrow(1, 2, inputs)?;
            let weight = random("weight", &[outputs, inputs]);
            let (bias, residual) = (random("b", &[outputs]), random("r", &[rows, outputs]));
            let found = linear(&x, &Weight::new(&weight)?, Some(&bias), Some(&residual))?;
            assert_close(&found, &plain(&x, &weight, &[&bias, &residual])?, 1e-4);
        }
        Ok(())
    }

    #[test]
    fn a_gradient_is_passed_on_or_refused_but_never_dropped() -> Result<()> {
        let (x, weight) = (Var::from_tensor(&random("x", &[2, 3]))?, random("weight", &[4, 3]));
        assert!(linear(&x, &Weight::new(&weight)?, None, None).is_err());
        let weight = Var::from_tensor(&weight)?;
        let gradients = linear(&x, &Weight::new(&weight)?, None, None)?.sum_all()?.backward()?;
        assert!(gradients.get(&x).is_some() && gradients.get(&weight).is_some());
        Ok(())
    }
}
