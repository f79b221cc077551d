//! Finds a server's program, and says how to install it.

use std::path::PathBuf;

use gilded_void_platform::env::path_variable;
use gilded_void_platform::programs;

#[derive(Debug, Clone, Copy)]
pub enum Program {
    Ollama,
    LlamaServer,
}

impl Program {
    pub fn name(self) -> &'static str {
        match self {
            Self::Ollama => "ollama",
            Self::LlamaServer => "llama-server",
        }
    }

    /// If this variable is set, it names the program, and nowhere else is searched.
    pub fn variable(self) -> &'static str {
        match self {
            Self::Ollama => "OLLAMA_PROGRAM",
            Self::LlamaServer => "LLAMA_SERVER_PROGRAM",
        }
    }

    pub fn find(self) -> Option<PathBuf> {
        path_variable(self.variable()).map_or_else(|| programs::find(self.name()), programs::at)
    }

    pub fn install_command(self) -> &'static str {
        match (self, std::env::consts::OS) {
            (Self::Ollama, "windows") => "winget install Ollama.Ollama",
            (Self::Ollama, "macos") => "brew install ollama",
            (Self::Ollama, _) => "curl -fsSL https://ollama.com/install.sh | sh",
            (Self::LlamaServer, "windows") => "winget install ggml.llamacpp",
            (Self::LlamaServer, _) => "brew install llama.cpp",
        }
    }
}
