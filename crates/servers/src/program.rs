//! Finds a server's program, and says how to install it.

use std::path::PathBuf;

use gilded_void_platform::env::path_variable;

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
        let candidates = match path_variable(self.variable()) {
            Some(named) => vec![named],
            None => {
                [PathBuf::new()].into_iter().chain(install_folders()).map(|it| it.join(self.name())).collect()
            }
        };
        candidates.into_iter().find_map(|candidate| which::which(candidate).ok())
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

/// Where installers put these programs. A terminal that was open before the install lacks them in its `PATH`.
fn install_folders() -> Vec<PathBuf> {
    match path_variable("LOCALAPPDATA") {
        Some(local) => {
            [r"Programs\Ollama", r"Microsoft\WinGet\Links"].map(|folder| local.join(folder)).into()
        }
        None => {
            ["/opt/homebrew/bin", "/Applications/Ollama.app/Contents/Resources"].map(PathBuf::from).into()
        }
    }
}
