//! Whether one sentence contradicts or entails another.

use candle_core::{Device, Tensor};
use candle_nn::VarBuilder;
use candle_transformers::models::xlm_roberta::{Config, XLMRobertaForSequenceClassification};
use tokenizers::Tokenizer;

use crate::measure::Inference;

pub const ENTAILMENT_MODEL: &str = "cross-encoder/nli-MiniLM2-L6-H768";

pub struct Entailment {
    model: XLMRobertaForSequenceClassification,
    tokenizer: Tokenizer,
}

impl Entailment {
    pub fn new(config: &Config, tokenizer: Tokenizer, weights: VarBuilder) -> candle_core::Result<Self> {
        Ok(Self { model: XLMRobertaForSequenceClassification::new(3, config, weights)?, tokenizer })
    }

    pub fn infer(&self, premise: &str, hypothesis: &str) -> anyhow::Result<Inference> {
        let encoding =
            self.tokenizer.encode_fast((premise, hypothesis), true).map_err(anyhow::Error::from_boxed)?;
        let tokens = Tensor::new(encoding.get_ids(), &Device::Cpu)?.unsqueeze(0)?;
        let logits = self.model.forward(&tokens, &tokens.ones_like()?, &tokens.zeros_like()?)?;
        // The order of this model's labels.
        let [contradiction, entailment, neutral] = logits.flatten_all()?.to_vec1::<f32>()?[..] else {
            anyhow::bail!("{ENTAILMENT_MODEL} did not give three logits");
        };
        Ok(Inference { contradiction, entailment, neutral })
    }
}
