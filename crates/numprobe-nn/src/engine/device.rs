//! Where tensors live.

use std::fmt;
use std::str::FromStr;

use numprobe_core::{Error, Result};

/// `cpu`, `cuda`, `metal`, or `cuda:N` and `metal:N` for a GPU other than the first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Device {
    #[default]
    Cpu,
    Cuda(usize),
    Metal(usize),
}

impl Device {
    pub(crate) fn open(self) -> Result<candle_core::Device> {
        let device = match self {
            Self::Cpu => Ok(candle_core::Device::Cpu),
            // By default each thread would have a stream of its own, with nothing to order them.
            Self::Cuda(number) => candle_core::Device::new_cuda_with_stream(number),
            Self::Metal(number) => candle_core::Device::new_metal(number),
        };
        #[cfg(feature = "cuda")]
        let device = device.and_then(|device| {
            device.as_cuda_device().map_or(Ok(()), super::ops::prepare_gpu).map(|()| device)
        });
        device.map_err(|cause| Error::new(cause).at(format_args!("cannot use {self}")))
    }
}

impl FromStr for Device {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (kind, number) = text.split_once(':').unwrap_or((text, "0"));
        let (device, is_built) = match (kind, number.parse()) {
            ("cpu", Ok(0)) => (Self::Cpu, true),
            ("cuda", Ok(number)) => (Self::Cuda(number), cfg!(feature = "cuda")),
            ("metal", Ok(number)) => (Self::Metal(number), cfg!(feature = "metal")),
            _ => return Err(Error::new("it must be cpu, cuda, cuda:N, metal or metal:N")),
        };
        let lacking = || Error::new(format!("this build lacks the cargo feature `{kind}`"));
        is_built.then_some(device).ok_or_else(lacking)
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cpu => f.write_str("cpu"),
            Self::Cuda(number) => write!(f, "cuda:{number}"),
            Self::Metal(number) => write!(f, "metal:{number}"),
        }
    }
}
