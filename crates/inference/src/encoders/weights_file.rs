//! Reads tensors from a safetensors file as they are needed. A mapped file would count toward the process's
//! memory beside the copies that are made from it.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use candle_core::{DType, Device, Error, Result, Shape, Tensor};
use candle_nn::var_builder::SimpleBackend;
use candle_nn::{Init, VarBuilder};
use parking_lot::Mutex;
use serde::Deserialize;

/// The format's own limit.
const MAX_HEADER_BYTES: u64 = 100_000_000;

pub struct WeightsFile {
    file: Mutex<File>,
    data_start: u64,
    tensors: HashMap<String, TensorEntry>,
}

/// The header's one entry that is not a tensor has none of these fields.
#[derive(Deserialize, Default)]
#[serde(default)]
struct TensorEntry {
    dtype: String,
    shape: Vec<usize>,
    data_offsets: [u64; 2],
}

impl WeightsFile {
    pub fn open(path: &Path) -> anyhow::Result<Self> {
        let (mut file, mut length) = (File::open(path)?, [0; 8]);
        file.read_exact(&mut length)?;
        let length = u64::from_le_bytes(length).min(MAX_HEADER_BYTES);
        let tensors: HashMap<String, TensorEntry> =
            serde_json::from_reader(io::BufReader::new((&file).take(length)))?;
        let (data_start, end) = (8 + length, tensors.values().map(|tensor| tensor.data_offsets[1]).max());
        anyhow::ensure!(file.metadata()?.len().checked_sub(data_start) == end, "its weights are cut short");
        Ok(Self { file: Mutex::new(file), data_start, tensors })
    }

    pub fn builder(&self) -> VarBuilder<'_> {
        VarBuilder::from_backend(Box::new(self), DType::F32, Device::Cpu)
    }

    /// Some rows of a table that is too large to keep in memory.
    pub fn rows(&self, name: &str, rows: &[u32]) -> Result<Tensor> {
        let (entry, dtype) = self.entry(name)?;
        let (count, width) = Shape::from_dims(&entry.shape).dims2()?;
        let (row_bytes, mut bytes) = ((width * dtype.size_in_bytes()) as u64, Vec::new());
        for row in rows {
            if *row as usize >= count {
                return Err(Error::InvalidIndex { op: "rows", index: *row as usize, size: count });
            }
            self.read(entry.data_offsets[0] + u64::from(*row) * row_bytes, row_bytes, &mut bytes)?;
        }
        Tensor::from_raw_buffer(&bytes, dtype, &[rows.len(), width], &Device::Cpu)?.to_dtype(DType::F32)
    }

    pub fn dtype(&self, name: &str) -> Result<DType> {
        Ok(self.entry(name)?.1)
    }

    fn entry(&self, name: &str) -> Result<(&TensorEntry, DType)> {
        let entry = self.tensors.get(name).ok_or_else(|| Error::CannotFindTensor { path: name.into() })?;
        Ok((entry, entry.dtype.to_lowercase().parse().map_err(Error::wrap)?))
    }

    fn read(&self, start: u64, length: u64, onto: &mut Vec<u8>) -> io::Result<()> {
        let mut file = self.file.lock();
        onto.try_reserve(length as usize)?;
        file.seek(SeekFrom::Start(self.data_start + start))?;
        file.by_ref().take(length).read_to_end(onto).map(drop)
    }
}

impl SimpleBackend for &WeightsFile {
    /// A layer's matrix comes in column-major order. In row-major order, packing it for a product with a
    /// sentence's few tokens takes longer than the product.
    fn get(&self, shape: Shape, name: &str, _: Init, dtype: DType, device: &Device) -> Result<Tensor> {
        let tensor = self.get_unchecked(name, dtype, device)?.reshape(shape)?;
        let is_embedding_table = name.contains("embed") || name.contains("shared");
        if tensor.rank() == 2 && !is_embedding_table { tensor.t()?.contiguous()?.t() } else { Ok(tensor) }
    }

    fn get_unchecked(&self, name: &str, wanted: DType, device: &Device) -> Result<Tensor> {
        let ((entry, dtype), mut bytes) = (self.entry(name)?, Vec::new());
        let [start, end] = entry.data_offsets;
        self.read(start, end.saturating_sub(start), &mut bytes)?;
        let flat = Tensor::from_raw_buffer(&bytes, dtype, &[bytes.len() / dtype.size_in_bytes()], device)?;
        flat.reshape(&entry.shape[..])?.to_dtype(wanted)
    }

    fn contains_tensor(&self, name: &str) -> bool {
        self.tensors.contains_key(name)
    }
}
