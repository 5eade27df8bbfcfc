//! A layer's matrix, laid out for the products that it takes part in.

use std::ops::Range;
use std::sync::Arc;

use candle_core::{DType, Device, Error, Result, Tensor};

use super::graph::on_cpu;
use super::product::{Compact, Half, Packed, Precision, is_in_integers};

/// How a network's weights are used.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Mode {
    pub(crate) precision: Precision,
    /// Whether gradients will pass through them.
    pub(crate) training: bool,
}

/// A matrix of outputs × inputs, as it was when this was made. A clone shares its values.
#[derive(Clone)]
pub(crate) struct Weight {
    pub(super) values: Arc<Values>,
    pub(super) outputs: usize,
    pub(super) inputs: usize,
}

/// The right side of a product.
pub(super) enum Factor {
    Packed(Packed),
    Compact(Compact),
}

pub(super) enum Values {
    /// For answering on the CPU, nothing else need be kept.
    Answering(Factor),
    Training {
        tensor: Tensor,
        forward: Factor,
        backward: Arc<Factor>,
        precision: Precision,
    },
    Plain(Tensor, Precision),
    #[cfg(feature = "cuda")]
    Cuda {
        /// In the precision of the products.
        factor: Tensor,
        learned: Option<Tensor>,
    },
}

impl Weight {
    pub(crate) fn new(weight: &Tensor, Mode { precision, training }: Mode) -> Result<Self> {
        let (outputs, inputs) = weight.dims2()?;
        let tensor = weight.contiguous()?;
        let values = on_cpu(&[&tensor], |weight| {
            let forward = || Factor::Packed(Packed::transposed(precision, weight[0], 1.0));
            if !training && !tensor.track_op() {
                return Values::Answering(forward());
            }
            let fills_pairs = inputs.is_multiple_of(2) && outputs.is_multiple_of(2);
            let (forward, backward) = if is_in_integers(precision) && fills_pairs {
                let [forward, backward] = [Compact::of_rows, Compact::of_columns]
                    .map(|round| Factor::Compact(round(weight[0])));
                (forward, backward)
            } else {
                rayon::join(forward, || Factor::Packed(Packed::new(precision, weight[0])))
            };
            let (tensor, backward) = (tensor.clone(), backward.into());
            Values::Training { tensor, forward, backward, precision }
        });
        match values {
            Some(values) => Ok(Self { values: values.into(), outputs, inputs }),
            None => Self::plain(&tensor, precision),
        }
    }

    /// As a tensor, on whatever device.
    pub(crate) fn plain(weight: &Tensor, precision: Precision) -> Result<Self> {
        let (outputs, inputs) = weight.dims2()?;
        #[cfg(feature = "cuda")]
        if weight.device().is_cuda() {
            let factor = weight.detach().to_dtype(precision.dtype())?;
            let values =
                Values::Cuda { factor, learned: weight.track_op().then(|| weight.clone()) };
            return Ok(Self { values: values.into(), outputs, inputs });
        }
        let values = Values::Plain(weight.to_dtype(precision.dtype())?, precision);
        Ok(Self { values: values.into(), outputs, inputs })
    }

    /// For answering on the CPU. `inputs` is even, and `read` gives the bytes of some rows.
    pub(crate) fn compact(
        (outputs, inputs): (usize, usize),
        half: Half,
        precision: Precision,
        read: impl Fn(Range<usize>) -> Result<Vec<u8>> + Sync,
    ) -> Result<Self> {
        let compact = Compact::load((outputs, inputs), half, precision, read)?;
        let values = Values::Answering(Factor::Compact(compact));
        Ok(Self { values: values.into(), outputs, inputs })
    }

    /// Whether it can serve as an embedding too.
    pub(crate) fn has_rows(&self) -> bool {
        !matches!(*self.values, Values::Answering(Factor::Packed(_)) | Values::Training { .. })
    }

    pub(crate) fn rows(&self, ids: &[u32]) -> Result<Tensor> {
        if let Some(id) = ids.iter().find(|&&id| id as usize >= self.outputs) {
            candle_core::bail!("token {id} is beyond the model's {} tokens", self.outputs);
        }
        let of_table = |table: &Tensor| {
            table.index_select(&Tensor::new(ids, table.device())?, 0)?.to_dtype(DType::F32)
        };
        match &*self.values {
            Values::Answering(Factor::Compact(compact)) => {
                let values = ids.iter().flat_map(|&id| compact.row(id as usize)).collect();
                Tensor::from_vec(values, (ids.len(), self.inputs), &Device::Cpu)
            }
            Values::Plain(table, _) => of_table(table),
            #[cfg(feature = "cuda")]
            Values::Cuda { factor, .. } => of_table(factor),
            _ => Err(Error::msg("a packed weight has no rows")),
        }
    }
}
