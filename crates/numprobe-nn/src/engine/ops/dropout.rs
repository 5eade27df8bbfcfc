//! Dropout whose mask is a hash of the place, so that the backward pass can make it again.

use candle_core::{DType, Device, Result, Tensor};

use super::graph::{has_kernels, on_cpu};
use super::matrix::{Matrix, by_rows};
use super::tape::Tape;

/// One mask, of any size.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dropout {
    pub(crate) seed: u64,
    pub(crate) rate: f32,
}

impl Dropout {
    /// `x` with some values zeroed and the others scaled up, plus `residual`.
    pub(crate) fn apply(
        self,
        x: &Tensor,
        residual: Option<&Tensor>,
        tape: &Tape,
    ) -> Result<Tensor> {
        let (rows, width) = x.dims2()?;
        if residual.is_some_and(|residual| residual.shape() != x.shape()) {
            candle_core::bail!("dropout: the residual does not fit {:?}", x.shape());
        }
        #[cfg(feature = "cuda")]
        if x.device().is_cuda() {
            return super::cuda::drop_out(self, x, residual, tape);
        }
        let tensors: Vec<_> = [x].into_iter().chain(residual).collect();
        let Some(out) = on_cpu(&tensors, |inputs| self.fill(inputs[0], inputs.get(1))) else {
            return self.plain(x, residual);
        };
        tape.record(&tensors, out, (rows, width), move |pass| {
            let copy = if pass.wanted[1] { pass.gradient.to_vec() } else { Vec::new() };
            vec![self.fill(pass.gradient, None), copy]
        })
    }

    fn fill(self, x: Matrix, residual: Option<&Matrix>) -> Vec<f32> {
        by_rows(
            x.rows,
            x.columns,
            #[inline(always)]
            |row, out| {
                out.copy_from_slice(x.row(row));
                self.mask(row, out);
                if let Some(residual) = residual {
                    out.iter_mut().zip(residual.row(row)).for_each(|(out, value)| *out += value);
                }
            },
        )
    }

    /// SplitMix64.
    #[inline(always)]
    fn key(self, number: usize) -> u32 {
        let key = self.seed.wrapping_add((number as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let key = (key ^ key >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        ((key ^ key >> 27).wrapping_mul(0x94d0_49bb_1331_11eb) >> 32) as u32
    }

    /// A value is dropped if its hash is below this.
    #[inline(always)]
    fn threshold(self) -> u32 {
        (self.rate * u32::MAX as f32) as u32
    }

    /// Multiplies `values` by line number `line` of the mask.
    #[inline(always)]
    pub(super) fn mask(self, line: usize, values: &mut [f32]) {
        let (threshold, scale) = (self.threshold(), 1.0 / (1.0 - self.rate));
        // A cheaper hash spreads the line's key over its places.
        let key = self.key(line);
        for (at, value) in values.iter_mut().enumerate() {
            let bits = key.wrapping_add((at as u32).wrapping_mul(0x9e37_79b9));
            let bits = (bits ^ bits >> 16).wrapping_mul(0x7feb_352d);
            let bits = (bits ^ bits >> 15).wrapping_mul(0x846c_a68b);
            *value *= if bits < threshold { 0.0 } else { scale };
        }
    }

    /// The given lines of the mask, for the plain twins.
    pub(super) fn tensor(self, lines: &[usize], width: usize, device: &Device) -> Result<Tensor> {
        if !has_kernels(device) {
            return self.of_tensor_operations(lines, width, device);
        }
        let values = by_rows(
            lines.len(),
            width,
            #[inline(always)]
            |row, out| {
                out.fill(1.0);
                self.mask(lines[row], out);
            },
        );
        Tensor::from_vec(values, (lines.len(), width), device)
    }

    /// candle has no operations on bits, so a twin on a GPU makes another mask: from the low 32
    /// bits of the product of a key for the line and one for the place.
    fn of_tensor_operations(
        self,
        lines: &[usize],
        width: usize,
        device: &Device,
    ) -> Result<Tensor> {
        let odd = |number: usize| i64::from(self.key(number) >> 1 | 1);
        let of_lines = Tensor::from_iter(lines.iter().map(|&line| odd(line)), device)?;
        let of_places = Tensor::from_iter((0..width).map(|at| odd(usize::MAX - at)), device)?;
        let bits = of_lines.unsqueeze(1)?.broadcast_mul(&of_places)?.to_dtype(DType::U32)?;
        let kept = bits.broadcast_ge(&Tensor::new(self.threshold(), device)?)?;
        kept.to_dtype(DType::F32)? * f64::from(1.0 / (1.0 - self.rate))
    }

    fn plain(self, x: &Tensor, residual: Option<&Tensor>) -> Result<Tensor> {
        let (rows, width) = x.dims2()?;
        let dropped = (x * self.tensor(&Vec::from_iter(0..rows), width, x.device())?)?;
        residual.into_iter().try_fold(dropped, |sum, residual| sum + residual)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::ops::testing::assert_twins;

    const DROPOUT: Dropout = Dropout { seed: 7, rate: 0.25 };

    #[test]
    fn equals_its_twin() {
        assert_twins(
            &[&[5, 37], &[5, 37]],
            |x, tape| DROPOUT.apply(&x[0], Some(&x[1]), tape),
            |x| DROPOUT.plain(&x[0], Some(&x[1])),
        );
    }

    #[test]
    fn drops_its_share_at_independent_places_and_keeps_the_mean() -> Result<()> {
        for make in [Dropout::tensor, Dropout::of_tensor_operations] {
            let mask = |seed| {
                make(Dropout { seed, ..DROPOUT }, &Vec::from_iter(0..400), 400, &Device::Cpu)
            };
            let mean = |x: &Tensor| x.mean_all()?.to_scalar::<f32>();
            let first = mask(7)?;
            assert!((mean(&first.eq(0.0)?.to_dtype(first.dtype())?)? - 0.25).abs() < 0.005);
            for other in [first.ones_like()?, mask(8)?, first.roll(1, 0)?, first.roll(1, 1)?] {
                assert!((mean(&(&first * other)?)? - 1.0).abs() < 0.01);
            }
        }
        Ok(())
    }
}
