//! Memory, kernels and matrix products on the GPU. All work goes in order through its one stream.
//!
//! Nothing checks a kernel's arguments against its source, so only this folder may start one.
#![allow(unsafe_code)]

use std::ffi::c_void;

use candle_core::cuda::WrapErr;
use candle_core::cuda::cudarc::cublas::result::gemm_ex;
use candle_core::cuda::cudarc::cublas::sys::{
    cublasComputeType_t, cublasGemmAlgo_t, cublasOperation_t, cudaDataType,
};
use candle_core::cuda::cudarc::driver::sys::CUmemPool_attribute;
use candle_core::cuda::cudarc::driver::{
    CudaSlice, DevicePtr, LaunchConfig, PushKernelArg, result,
};
use candle_core::cuda::{CudaDevice, CudaStorage, CudaStorageSlice};
use candle_core::op::BackpropOp;
use candle_core::{DType, Error, Layout, Result, Shape, Storage, Tensor};

const KERNELS: &str = include_str!(concat!(env!("OUT_DIR"), "/kernels.ptx"));
pub(super) const WARP: usize = 32;

/// Call it before the device has any tensor.
pub(crate) fn prepare(gpu: &CudaDevice) -> Result<()> {
    let mut all = u64::MAX;
    // SAFETY: one stream needs no events to order it, and that attribute is a u64.
    unsafe {
        gpu.disable_event_tracking();
        // By itself the pool gives freed memory back whenever a result is read.
        let pool = result::device::get_mem_pool(gpu.cuda_stream().context().cu_device()).w()?;
        let kept = CUmemPool_attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD;
        result::mem_pool::set_attribute(pool, kept, (&raw mut all).cast()).w()
    }
}

/// Values that a kernel is to write, each one of them.
pub(super) struct Output {
    values: CudaSlice<f32>,
    shape: Shape,
    gpu: CudaDevice,
}

impl Output {
    pub(super) fn new(gpu: &CudaDevice, shape: impl Into<Shape>) -> Result<Self> {
        let shape = shape.into();
        // SAFETY: any bits are an f32.
        Ok(Self { values: unsafe { gpu.alloc(shape.elem_count()) }?, shape, gpu: gpu.clone() })
    }

    pub(super) fn like(tensor: &Tensor) -> Result<Self> {
        Self::new(tensor.device().as_cuda_device()?, tensor.shape())
    }

    pub(super) fn count(&self) -> usize {
        self.values.len()
    }

    pub(super) fn parts(self) -> (CudaStorage, Shape) {
        (CudaStorage::wrap_cuda_slice(self.values, self.gpu), self.shape)
    }

    pub(super) fn stored(self) -> (Storage, Shape) {
        let (values, shape) = self.parts();
        (Storage::Cuda(values), shape)
    }

    pub(super) fn tensor(self) -> Tensor {
        let (storage, shape) = self.stored();
        Tensor::from_storage(storage, shape, BackpropOp::none(), false)
    }

    pub(super) fn copy(&self) -> Result<Tensor> {
        let (shape, gpu) = (self.shape.clone(), self.gpu.clone());
        Ok(Self { values: self.values.try_clone().w()?, shape, gpu }.tensor())
    }
}

/// Where a tensor's first value lies, however the others follow.
pub(super) fn address(tensor: &Tensor) -> Result<u64> {
    let (storage, layout) = tensor.storage_and_layout();
    let Storage::Cuda(storage) = &*storage else {
        candle_core::bail!("a kernel's input is not on the GPU")
    };
    address_in(storage, layout)
}

pub(super) fn address_in(storage: &CudaStorage, layout: &Layout) -> Result<u64> {
    let first = layout.start_offset();
    Ok(match &storage.slice {
        CudaStorageSlice::F32(values) => address_of(values, first),
        CudaStorageSlice::BF16(values) => address_of(values, first),
        CudaStorageSlice::U32(values) => address_of(values, first),
        CudaStorageSlice::I64(values) => address_of(values, first),
        _ => candle_core::bail!("no kernel takes values of that type"),
    })
}

fn address_of<T>(values: &CudaSlice<T>, at: usize) -> u64 {
    values.device_ptr(values.stream()).0 + (at * size_of::<T>()) as u64
}

/// A kernel reads as many of the low bytes as its parameter has.
pub(super) trait Argument {
    fn bits(&self) -> Result<u64>;
}

impl Argument for Tensor {
    fn bits(&self) -> Result<u64> {
        self.is_contiguous()
            .then(|| address(self))
            .ok_or_else(|| Error::msg("a tensor has gaps"))?
    }
}

impl Argument for Option<&Tensor> {
    fn bits(&self) -> Result<u64> {
        self.map_or(Ok(0), Tensor::bits)
    }
}

impl Argument for Output {
    fn bits(&self) -> Result<u64> {
        Ok(address_of(&self.values, 0))
    }
}

impl Argument for u64 {
    fn bits(&self) -> Result<u64> {
        Ok(*self)
    }
}

impl Argument for usize {
    fn bits(&self) -> Result<u64> {
        Ok(*self as u64)
    }
}

impl Argument for bool {
    fn bits(&self) -> Result<u64> {
        Ok((*self).into())
    }
}

impl Argument for f32 {
    fn bits(&self) -> Result<u64> {
        Ok(self.to_bits().into())
    }
}

/// How many blocks there are along x, y and z, and how many threads each has along x and y.
pub(super) struct Grid {
    pub(super) blocks: [usize; 3],
    pub(super) threads: [usize; 2],
}

pub(super) fn launch(
    gpu: &CudaDevice,
    name: &str,
    Grid { blocks, threads }: Grid,
    arguments: &[&dyn Argument],
) -> Result<()> {
    if blocks.contains(&0) {
        return Ok(());
    }
    let arguments = arguments.iter().map(|argument| argument.bits()).collect::<Result<Vec<_>>>()?;
    let kernel = gpu.get_or_load_custom_func(name, "numprobe", KERNELS)?;
    let mut call = kernel.builder();
    arguments.iter().for_each(|bits| _ = call.arg(bits));
    let config = LaunchConfig {
        grid_dim: blocks.map(|count| count as u32).into(),
        block_dim: (threads[0] as u32, threads[1] as u32, 1),
        shared_mem_bytes: 0,
    };
    // SAFETY: the callers pass what the kernel's source asks for, and memory is freed in order too.
    unsafe { call.launch(config) }.map(drop).w()
}

/// Starts at least `count` threads. That number is the kernel's first argument.
pub(super) fn launch_each(
    gpu: &CudaDevice,
    name: &str,
    count: usize,
    arguments: &[&dyn Argument],
) -> Result<()> {
    const THREADS: usize = 8 * WARP;
    let grid = Grid { blocks: [count.div_ceil(THREADS), 1, 1], threads: [THREADS, 1] };
    launch(gpu, name, grid, &[&[&count as &dyn Argument], arguments].concat())
}

/// Makes `out` into `kept` · `out` + `left` × `right`. Each factor is contiguous or the transpose
/// of such a matrix. Unlike candle's product, that of bf16 factors is not rounded.
pub(super) fn multiply(left: &Tensor, right: &Tensor, kept: f32, out: &Output) -> Result<()> {
    let ((rows, depth), columns) = (left.dims2()?, right.dim(1)?);
    if right.dim(0)? != depth || out.shape.dims() != [rows, columns] {
        candle_core::bail!("cannot multiply {:?} by {:?}", left.shape(), right.shape());
    }
    let factor = |matrix: &Tensor| -> Result<_> {
        let (operation, stored) = match matrix.is_contiguous() {
            true => (cublasOperation_t::CUBLAS_OP_N, matrix.clone()),
            false => (cublasOperation_t::CUBLAS_OP_T, matrix.t()?),
        };
        let kind = match matrix.dtype() {
            DType::BF16 => cudaDataType::CUDA_R_16BF,
            _ => cudaDataType::CUDA_R_32F,
        };
        Ok((operation, stored.bits()? as *const c_void, kind, stored.dim(1)?.max(1) as i32))
    };
    // cuBLAS goes column after column, so it is asked for the transpose.
    let ((a_turn, a, a_kind, a_stride), (b_turn, b, b_kind, b_stride)) =
        (factor(right)?, factor(left)?);
    out.gpu.cuda_stream().context().bind_to_thread().w()?;
    // SAFETY: the shapes were checked above.
    unsafe {
        gemm_ex(
            *out.gpu.cublas_handle().handle(),
            a_turn,
            b_turn,
            columns as i32,
            rows as i32,
            depth as i32,
            std::ptr::from_ref(&1f32).cast(),
            a,
            a_kind,
            a_stride,
            b,
            b_kind,
            b_stride,
            (&raw const kept).cast(),
            out.bits()? as *mut c_void,
            cudaDataType::CUDA_R_32F,
            columns as i32,
            cublasComputeType_t::CUBLAS_COMPUTE_32F,
            cublasGemmAlgo_t::CUBLAS_GEMM_DEFAULT,
        )
    }
    .w()
}
