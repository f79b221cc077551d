//! Converts values to and from the bytes stored in a row.

use std::cell::RefCell;
use std::io::{Read, Write};

use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

/// Far above any real row. It stops a damaged file from filling memory.
const MAX_UNPACKED_BYTES: u64 = 64 << 20;

thread_local! {
    /// Reused, because allocating its tables takes longer than compressing a row.
    static ENCODER: RefCell<ZlibEncoder<Vec<u8>>> = RefCell::new(ZlibEncoder::new(Vec::new(), Compression::default()));
}

pub fn pack(value: &impl Serialize) -> anyhow::Result<Vec<u8>> {
    let json = serde_json::to_vec(value)?;
    Ok(ENCODER
        .with_borrow_mut(|encoder| encoder.write_all(&json).and_then(|()| encoder.reset(Vec::new())))?)
}

pub fn unpack<T: DeserializeOwned>(bytes: &[u8]) -> anyhow::Result<T> {
    let mut json = Vec::new();
    ZlibDecoder::new(bytes).take(MAX_UNPACKED_BYTES).read_to_end(&mut json)?;
    Ok(serde_json::from_slice(&json)?)
}

/// The next link of the log's hash chain.
pub fn chain_hash(previous: &[u8], body: &[u8]) -> Vec<u8> {
    Sha256::new().chain_update(previous).chain_update(body).finalize().to_vec()
}

pub fn vector_to_bytes(vector: &[f32]) -> Vec<u8> {
    vector.iter().flat_map(|value| value.to_le_bytes()).collect()
}

pub fn vector_from_bytes(bytes: &[u8]) -> Vec<f32> {
    bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect()
}
