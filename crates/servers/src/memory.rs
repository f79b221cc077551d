//! Finds how much memory is free for a server, and which of the recommended models fit in it.

use std::process::{Command, Stdio};

use gilded_void_inference::embedded::available_memory;

use crate::Program;

const MIB: u64 = 1 << 20;

pub struct RecommendedModel {
    pub title: &'static str,
    pub ollama_name: &'static str,
    pub hub_name: &'static str,
    pub parameters: u64,
    /// The sizes of the published files. Ollama's 4B includes a part for pictures.
    pub ollama_bytes: u64,
    pub gguf_bytes: u64,
}

pub const GEMMA_4B: RecommendedModel = RecommendedModel {
    title: "Gemma 3 4B",
    ollama_name: "gemma3:4b",
    hub_name: "ggml-org/gemma-3-4b-it-GGUF/gemma-3-4b-it-Q4_K_M.gguf",
    parameters: 3_900_000_000,
    ollama_bytes: 3_300_000_000,
    gguf_bytes: 2_490_000_000,
};

pub const GEMMA_1B: RecommendedModel = RecommendedModel {
    title: "Gemma 3 1B",
    ollama_name: "gemma3:1b",
    hub_name: "ggml-org/gemma-3-1b-it-GGUF/gemma-3-1b-it-Q4_K_M.gguf",
    parameters: 1_000_000_000,
    ollama_bytes: 815_000_000,
    gguf_bytes: 806_000_000,
};

/// In bytes.
#[derive(Debug, Clone, Copy)]
pub struct FreeMemory {
    system: u64,
    /// On the GPU that has most, of those that llama-server can use.
    gpu: u64,
}

impl FreeMemory {
    pub async fn measure() -> Self {
        let list_devices = || {
            let mut command = Command::new(Program::LlamaServer.find()?);
            command.arg("--list-devices").stdin(Stdio::null()).output().ok()
        };
        let devices = tokio::task::spawn_blocking(list_devices).await.ok().flatten();
        let gpu = devices.map_or(0, |output| most_free(&String::from_utf8_lossy(&output.stdout)));
        Self { system: available_memory(), gpu }
    }

    /// The best ruler and narrator that fit together.
    pub fn recommended(self) -> [&'static RecommendedModel; 2] {
        let (free, [large, small]) =
            (self.system.max(self.gpu), [&GEMMA_4B, &GEMMA_1B].map(|it| needed(it.gguf_bytes)));
        if large + small <= free {
            [&GEMMA_4B, &GEMMA_1B]
        } else if large <= free {
            [&GEMMA_4B; 2]
        } else {
            [&GEMMA_1B; 2]
        }
    }

    pub(crate) fn gpu_holds(self, weights: u64) -> bool {
        needed(weights) <= self.gpu
    }
}

/// A rough allowance for the KV cache and the buffers, beside the weights.
fn needed(weights: u64) -> u64 {
    weights + weights / 4 + 500 * MIB
}

/// Reads lines such as `CUDA0: NVIDIA GeForce RTX 4060 (8187 MiB, 7099 MiB free)`.
fn most_free(devices: &str) -> u64 {
    let free =
        |line: &str| line.trim_end().strip_suffix(" MiB free)")?.rsplit(' ').next()?.parse::<u64>().ok();
    devices.lines().filter_map(free).max().unwrap_or(0).saturating_mul(MIB)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_models_step_down_as_memory_shrinks() {
        let devices = "Available devices:\n  BLAS: MKL (0 MiB, 0 MiB free)\n  CUDA0: RTX 4060 (8187 MiB, 7099 MiB free)\r\n";
        for (system_mib, devices, expected) in [
            (2_000, devices, ["gemma3:4b", "gemma3:1b"]),
            (16_000, "", ["gemma3:4b", "gemma3:1b"]),
            (4_000, "", ["gemma3:4b", "gemma3:4b"]),
            (2_000, "error: invalid argument", ["gemma3:1b", "gemma3:1b"]),
        ] {
            let free = FreeMemory { system: system_mib * MIB, gpu: most_free(devices) };
            assert_eq!(free.recommended().map(|model| model.ollama_name), expected);
            assert_eq!(free.gpu_holds(GEMMA_4B.gguf_bytes), devices.contains("CUDA"));
        }
    }
}
