//! Tests the embedded back end with real models.

use std::path::PathBuf;
use std::sync::Arc;

use candle_core::{DType, Device, Tensor};
use candle_nn::VarBuilder;
use candle_nn::ops::softmax_last_dim;
use candle_transformers::models::llama as reference;
use futures_util::FutureExt;
use futures_util::future::join_all;
use gilded_void_llm::{MultipleChoice, ReplyField, ReplyFormat, SentenceStart};
use gilded_void_platform::files::read_json;

use super::attention::KvCache;
use super::llama::SequenceInput;
use super::model_source::ModelSource;
use super::*;

const MODEL: &str = CANDIDATES[CANDIDATES.len() - 1].repo;

fn hub() -> HubClient {
    HubClient::from_env(Arc::new(|_| {}))
}

async fn folder() -> PathBuf {
    let ModelSource::Folder(folder) = model_source::locate(&hub(), MODEL).await.unwrap() else {
        panic!("not a folder")
    };
    folder
}

#[tokio::test]
async fn next_token_probabilities_match_candles_unquantized_llama() {
    let folder = folder().await;
    let (llama, chat) = safetensors::load(&folder).unwrap();
    let prompt = chat.prompt("You are a chronicler.", "Tell of the harvest.").unwrap() + "That year the";
    let tokens = chat.encode(&prompt).unwrap();
    let (last, earlier) = tokens.split_last().unwrap();
    let mut inputs =
        [SequenceInput { cache: KvCache::default(), tokens: earlier.to_vec(), wants_logits: false }];
    llama.forward(&mut inputs).unwrap();
    (inputs[0].tokens, inputs[0].wants_logits) = (vec![*last], true);
    let ours = Tensor::new(llama.forward(&mut inputs).unwrap(), &Device::Cpu).unwrap();

    let config = read_json::<reference::LlamaConfig>(&folder.join("config.json")).unwrap().into_config(false);
    let weights = Box::new(safetensors::map_weights(&[folder.join(safetensors::WEIGHTS)]).unwrap());
    let model =
        reference::Llama::load(VarBuilder::from_backend(weights, DType::F32, Device::Cpu), &config).unwrap();
    let mut cache = reference::Cache::new(false, DType::F32, &config, &Device::Cpu).unwrap();
    let theirs = model.forward(&Tensor::new(vec![tokens], &Device::Cpu).unwrap(), 0, &mut cache).unwrap();

    let [ours, theirs] =
        [ours, theirs].map(|logits| softmax_last_dim(&logits).unwrap().to_vec2::<f32>().unwrap().concat());
    let moved = ours.iter().zip(&theirs).map(|(ours, theirs)| (ours - theirs).abs()).sum::<f32>() / 2.0;
    assert!(moved < 0.1, "{moved} of the probability is misplaced");
}

#[tokio::test]
async fn logits_are_the_same_bit_for_bit_whatever_shares_the_pass() {
    let (llama, _) = safetensors::load(&folder().await).unwrap();
    let input = |count: u32| SequenceInput {
        cache: KvCache::default(),
        tokens: (1_000..).step_by(7).take(count as usize).collect(),
        wants_logits: count != 5,
    };
    let counts = [1, 5, 2, 33, 1];
    let together = llama.forward(&mut counts.map(input)).unwrap();
    let apart: Vec<_> =
        counts.iter().flat_map(|count| llama.forward(&mut [input(*count)]).unwrap()).collect();
    assert_eq!(together.iter().map(Vec::len).collect::<Vec<_>>(), [49_152, 0, 49_152, 49_152, 49_152]);
    assert!(together == apart);
}

#[tokio::test]
async fn replies_do_not_depend_on_batching_and_a_cancelled_request_blocks_nothing() {
    let embedded = EmbeddedBackend::new(hub(), Arc::new(|_| {}));
    embedded.prepare(MODEL).await.unwrap();
    let requests = ["the harvest", "a long winter in the northern hills", "war"].map(|subject| Request {
        model: MODEL.into(),
        system: "You are a chronicler.".into(),
        user: format!("Tell of {subject}."),
        reply: ReplyFormat::Prose(vec![SentenceStart { lead: String::new(), opener: "That year".into() }]),
        is_guided: true,
        seed: 1,
        repeat_penalty: None,
        temperature: 0.8,
        max_tokens: 12,
        listener: None,
    });
    assert!(embedded.complete(&requests[0]).now_or_never().is_none());
    let together = join_all(requests.iter().map(|request| embedded.complete(request))).await;
    for (request, reply) in requests.iter().zip(&together) {
        assert!(reply.as_ref().is_ok_and(|reply| reply.reply_tokens > Some(8)), "{reply:?}");
        assert_eq!(&embedded.complete(request).await, reply);
    }
}

#[tokio::test]
async fn a_free_reply_is_json_with_the_keys_and_one_of_the_options() {
    let embedded = EmbeddedBackend::new(hub(), Arc::new(|_| {}));
    embedded.prepare(MODEL).await.unwrap();
    assert_eq!(embedded.parameters(MODEL).await.map(|count| count / 1_000_000), Some(134));
    let seasons = Arc::new(MultipleChoice::among(["SPRING", "SUMMER", "SUMMERTIME"]));
    let fields = vec![("season", ReplyField::choice(&seasons)), ("weather", ReplyField::Sentence)];
    let request = Request {
        model: MODEL.into(),
        system: "You reply in JSON.".into(),
        user: "Name a season, and its weather in one word.".into(),
        reply: ReplyFormat::Object(fields, Vec::new()),
        is_guided: false,
        seed: 1,
        repeat_penalty: None,
        temperature: 0.0,
        max_tokens: 100,
        listener: None,
    };
    let reply: serde_json::Value =
        serde_json::from_str(&embedded.complete(&request).await.unwrap().text).unwrap();
    assert!(seasons.values().any(|season| reply["season"] == season), "{reply}");
    assert!(reply["weather"].as_str().is_some_and(|weather| !weather.is_empty()), "{reply}");
    for (options, user, expected) in [
        (["New", "New York"], "Which city has the Statue of Liberty?", "New York"),
        (["Paris", "Paris on Mars"], "Which city is the capital of France?", "Paris"),
    ] {
        let fields = vec![("city", ReplyField::choice(&Arc::new(MultipleChoice::among(options))))];
        let asked =
            Request { user: user.into(), reply: ReplyFormat::Object(fields, Vec::new()), ..request.clone() };
        assert_eq!(embedded.complete(&asked).await.unwrap().text, format!("{{\"city\": \"{expected}\"}}"));
    }
    assert!(embedded.complete(&Request { max_tokens: 1, ..request }).await.unwrap().cut_off);
}

/// `smollm3-logits.py` wrote the fixture. `TEST_SMOLLM3` may name a GGUF file to check instead of the hub's weights.
#[tokio::test]
#[ignore = "downloads 6 GB"]
async fn smollm3_matches_transformers() {
    #[derive(serde::Deserialize)]
    struct Reference {
        system: String,
        user: String,
        reply: String,
        prompt_tokens: Vec<u32>,
        /// The ten likeliest tokens and their logits, before each token of the reply.
        top_logits: Vec<Vec<(usize, f32)>>,
    }
    let reference: Reference =
        serde_json::from_str(include_str!("../../../../tests/fixtures/smollm3-logits.json")).unwrap();
    let model = std::env::var("TEST_SMOLLM3").unwrap_or(CANDIDATES[0].repo.into());
    let (llama, chat) = model_source::locate(&hub(), &model).await.unwrap().load().unwrap();
    let prompt = chat.encode(&chat.prompt(&reference.system, &reference.user).unwrap()).unwrap();
    assert_eq!(prompt, reference.prompt_tokens);

    let mut inputs = [SequenceInput { cache: KvCache::default(), tokens: prompt, wants_logits: true }];
    let mut errors = Vec::new();
    for (token, top) in chat.encode(&reference.reply).unwrap().into_iter().zip(&reference.top_logits) {
        let ours = llama.forward(&mut inputs).unwrap().concat();
        errors.extend(top.iter().map(|(token, theirs)| (ours[*token] - theirs).abs()));
        inputs[0].tokens = vec![token];
    }
    let (mean, worst) =
        (errors.iter().sum::<f32>() / errors.len() as f32, errors.iter().copied().fold(0.0, f32::max));
    println!("{} logits differ by {mean} on average, and by {worst} at most", errors.len());
    assert!(errors.len() > 100 && mean < 0.2 && worst < 1.0);
}
