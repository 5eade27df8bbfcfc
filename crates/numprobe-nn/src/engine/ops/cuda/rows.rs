//! Taking rows of a matrix, and summing them. For the gradient of rows that were taken, candle
//! would add one after another.

use candle_core::{CpuStorage, CudaStorage, CustomOp1, Layout, Result, Shape, Tensor};

use super::driver::{Grid, Output, address_in, launch, launch_each};

/// `x` is contiguous.
pub(crate) fn rows(x: &Tensor, chosen: &[u32]) -> Result<Tensor> {
    let count = x.dim(0)?;
    if let Some(row) = chosen.iter().find(|&&row| row as usize >= count) {
        candle_core::bail!("row {row} is beyond a matrix of {count} rows");
    }
    x.apply_op1(Rows { chosen: chosen.to_vec(), on_gpu: Tensor::new(chosen, x.device())? })
}

struct Rows {
    chosen: Vec<u32>,
    on_gpu: Tensor,
}

impl CustomOp1 for Rows {
    fn name(&self) -> &'static str {
        "rows"
    }

    fn cpu_fwd(&self, _: &CpuStorage, _: &Layout) -> Result<(CpuStorage, Shape)> {
        candle_core::bail!("rows: expected values on the GPU")
    }

    fn cuda_fwd(&self, x: &CudaStorage, layout: &Layout) -> Result<(CudaStorage, Shape)> {
        let (first, rest) = (address_in(x, layout)?, &layout.dims()[1..]);
        let out = Output::new(&x.device, [&[self.chosen.len()], rest].concat())?;
        let width: usize = rest.iter().product();
        launch_each(&x.device, "take_rows", out.count(), &[&width, &first, &self.on_gpu, &out])?;
        Ok(out.parts())
    }

    fn bwd(&self, x: &Tensor, _: &Tensor, gradient: &Tensor) -> Result<Option<Tensor>> {
        let (groups, out) = (groups(&self.chosen, x.dim(0)?), Output::like(x)?);
        sum_rows(
            &gradient.contiguous()?,
            Some(&Tensor::new(groups, x.device())?),
            x.dim(0)?,
            &out,
        )?;
        Ok(Some(out.tensor()))
    }
}

/// For each of `count` rows, where its list begins in the result, and where the last ends. The
/// lists follow, each with the places in `chosen` at which its row stands.
fn groups(chosen: &[u32], count: usize) -> Vec<u32> {
    let mut groups = vec![0; count + 1 + chosen.len()];
    chosen.iter().for_each(|&row| groups[row as usize] += 1);
    let mut end = count as u32 + 1;
    for size in &mut groups[..=count] {
        end += *size;
        *size = end;
    }
    for (place, &row) in chosen.iter().enumerate().rev() {
        groups[row as usize] -= 1;
        let at = groups[row as usize] as usize;
        groups[at] = place as u32;
    }
    groups
}

/// The sum of all rows of `x`, which may be matrices themselves.
pub(super) fn column_sums(x: &Tensor) -> Result<Tensor> {
    let out = Output::new(x.device().as_cuda_device()?, &x.dims()[1..])?;
    sum_rows(x, None, 1, &out).map(|()| out.tensor())
}

fn sum_rows(x: &Tensor, groups: Option<&Tensor>, sums: usize, out: &Output) -> Result<()> {
    let (rows, width) = (x.dim(0)?, out.count() / sums);
    // The more rows a sum has, the more threads share them.
    let lanes = (rows / sums / 4).next_power_of_two().min(128);
    let columns = (128 / lanes).max(8);
    let grid = Grid { blocks: [sums, width.div_ceil(columns), 1], threads: [columns, lanes] };
    launch(x.device().as_cuda_device()?, "sum_rows", grid, &[&rows, &width, x, &groups, out])
}
