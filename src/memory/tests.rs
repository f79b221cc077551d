//! The real models, against reference values from another runtime.

use serde::Deserialize;

use super::*;
use crate::measure::{cosine, drift, lean};

#[derive(Deserialize)]
struct Fixture {
    #[serde(default)]
    founding_creed: String,
    sentences: Vec<Sentence>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Sentence {
    text: String,
    vector: Vec<f32>,
    group: String,
    delta: f64,
}

async fn meaning() -> Meaning {
    let quiet: Reporter = Arc::new(|_| {});
    Meaning::load(&Hub::from_env(quiet.clone()), &quiet).await.unwrap()
}

#[tokio::test]
async fn embeddings_match_the_reference() {
    let fixture: Fixture =
        serde_json::from_str(include_str!("../../tests/fixtures/embeddings.json")).unwrap();
    let (meaning, mut worst) = (meaning().await, 1.0_f64);
    assert!(fixture.sentences.len() >= 10);
    for sentence in &fixture.sentences {
        worst = worst.min(cosine(&meaning.embed(&sentence.text).await.unwrap(), &sentence.vector).unwrap());
    }
    println!("worst cosine: {worst}");
    assert!(worst >= 0.9999);
    assert!(meaning.embed(" ").await.is_err());
}

#[tokio::test]
async fn drift_matches_the_reference_and_lean_tells_values_from_wording() {
    let fixture: Fixture = serde_json::from_str(include_str!("../../tests/fixtures/creeds.json")).unwrap();
    let meaning = meaning().await;
    let founding = meaning.embed(&fixture.founding_creed).await.unwrap();
    let mut leans: HashMap<&str, Vec<f64>> = HashMap::new();
    for sentence in &fixture.sentences {
        let measured = drift(&founding, &meaning.embed(&sentence.text).await.unwrap()).unwrap();
        assert!((measured - sentence.delta).abs() < 1e-4, "{}", sentence.text);
        let inference = meaning.infer(&sentence.text, &fixture.founding_creed).await.unwrap();
        leans.entry(&sentence.group).or_default().push(lean(inference).unwrap());
    }
    for group in ["radical", "negation"] {
        let (turned, faithful) = (&leans[group], &leans["paraphrase"]);
        let wins: usize =
            turned.iter().map(|turned| faithful.iter().filter(|faithful| turned > faithful).count()).sum();
        let auc = wins as f64 / (turned.len() * faithful.len()) as f64;
        println!("AUC of lean, {group} against paraphrase: {auc}");
        assert!(auc > 0.9);
    }
}
