//! Safetensors files, read one tensor at a time and widened to f32.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use candle_core::{DType, Device, Shape, Tensor};
use candle_nn::var_builder::SimpleBackend;
use candle_nn::{Init, VarBuilder};
use numprobe_core::{Error, Result};
use safetensors::Dtype;
use safetensors::tensor::{Metadata, TensorInfo};

use crate::folder::Folder;

pub(crate) fn open(folder: Folder) -> Result<VarBuilder<'static>> {
    let mut tensors = HashMap::new();
    for path in folder.weight_files()? {
        let (data_start, header) =
            read_header(&path).map_err(|cause| Error::new(cause).at(path.display()))?;
        for (name, info) in header.tensors() {
            // The first BERT checkpoints kept TensorFlow's names.
            let name = name.replace("LayerNorm.gamma", "LayerNorm.weight");
            let name = name.replace("LayerNorm.beta", "LayerNorm.bias");
            tensors.insert(name, Stored { path: path.clone(), data_start, info: info.clone() });
        }
    }
    Ok(VarBuilder::from_backend(Box::new(Checkpoint(tensors)), DType::F32, Device::Cpu))
}

fn read_header(path: &Path) -> io::Result<(u64, Metadata)> {
    let mut file = File::open(path)?;
    let size = file.metadata()?.len();
    let mut length = [0xff; 8];
    if size >= 8 {
        file.read_exact(&mut length)?;
    }
    let data_start = u64::from_le_bytes(length).saturating_add(8);
    if data_start > size {
        return Err(io::Error::other(
            "not a safetensors file (if it is a pointer, run `git lfs pull`)",
        ));
    }
    let header: Metadata =
        serde_json::from_reader(io::BufReader::new(file.take(data_start - 8)))
            .map_err(|cause| io::Error::other(format!("its header is damaged: {cause}")))?;
    let expected = data_start.saturating_add(header.data_len() as u64);
    if size != expected {
        return Err(io::Error::other(format!(
            "it has {size} bytes, but its header says {expected}"
        )));
    }
    Ok((data_start, header))
}

struct Checkpoint(HashMap<String, Stored>);

struct Stored {
    path: PathBuf,
    data_start: u64,
    info: TensorInfo,
}

impl Stored {
    fn bytes(&self) -> io::Result<Vec<u8>> {
        let (start, end) = self.info.data_offsets;
        let mut file = File::open(&self.path)?;
        file.seek(SeekFrom::Start(self.data_start + start as u64))?;
        let mut bytes = vec![0; end - start];
        file.read_exact(&mut bytes)?;
        Ok(bytes)
    }
}

impl SimpleBackend for Checkpoint {
    fn get(
        &self,
        shape: Shape,
        name: &str,
        _: Init,
        dtype: DType,
        device: &Device,
    ) -> candle_core::Result<Tensor> {
        let tensor = self.get_unchecked(name, dtype, device)?;
        let (found, expected) = (tensor.dims(), shape.dims());
        if found != expected {
            candle_core::bail!(
                "tensor {name} has shape {found:?}, but config.json implies {expected:?}"
            );
        }
        Ok(tensor)
    }

    fn get_unchecked(
        &self,
        name: &str,
        dtype: DType,
        device: &Device,
    ) -> candle_core::Result<Tensor> {
        let Some(stored) = self.0.get(name) else {
            candle_core::bail!("the weights have no tensor {name}");
        };
        let stored_type = match stored.info.dtype {
            Dtype::F32 => DType::F32,
            Dtype::F16 => DType::F16,
            Dtype::BF16 => DType::BF16,
            other => {
                candle_core::bail!("tensor {name} is {other}; only F32, F16 and BF16 are supported")
            }
        };
        Tensor::from_raw_buffer(&stored.bytes()?, stored_type, &stored.info.shape, device)?
            .to_dtype(dtype)
    }

    fn contains_tensor(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }
}
