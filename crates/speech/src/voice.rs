//! Names the voices and their files.

/// On the Hugging Face hub.
pub const VOICE_REPOSITORY: &str = "rhasspy/piper-voices";

/// Each was trained on recordings in the public domain.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum VoiceModel {
    /// An American woman.
    LjSpeech,
    /// An American man.
    John,
    /// A British woman.
    Cori,
}

impl VoiceModel {
    pub const ALL: [Self; 3] = [Self::LjSpeech, Self::John, Self::Cori];

    /// The file of its weights. Its settings are in the same name with `.json` added.
    pub fn file(self) -> &'static str {
        match self {
            Self::LjSpeech => "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx",
            Self::John => "en/en_US/john/medium/en_US-john-medium.onnx",
            Self::Cori => "en/en_GB/cori/high/en_GB-cori-high.onnx",
        }
    }

    /// Brings each reader to about the same pace. Less is quicker.
    pub(super) fn length_scale(self) -> f32 {
        match self {
            Self::LjSpeech => 0.92,
            Self::John | Self::Cori => 1.0,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Voice {
    pub model: VoiceModel,
    /// How far its pitch is raised, in hundredths of a semitone.
    pub cents: i16,
}

impl Voice {
    pub(super) fn pitch_ratio(self) -> f32 {
        (f32::from(self.cents) / 1_200.0).exp2()
    }
}
