//! Connects each role in each realm to a model.

use futures_util::future::OptionFuture;
use gilded_void_core::history::{ModelAssignment, ModelSpec};
use gilded_void_core::world::Scenario;
use gilded_void_core::world::scenario::{Civilization, MindKind};

use super::ModelSelector;
use crate::mind::RealmResponders;

impl ModelSelector<'_> {
    /// Prepares a responder for every role, and returns them with a sentence that names their models. A
    /// scenario's own choice for a role overrides `assignment`.
    pub async fn responders(
        &self,
        scenario: &Scenario,
        assignment: &ModelAssignment,
    ) -> anyhow::Result<(Vec<RealmResponders>, String)> {
        let mut realms = Vec::new();
        for realm in &scenario.realms {
            realms.push(self.realm_models(realm, assignment).await?);
        }
        self.pull(realms.iter().flat_map(RealmModels::all).collect()).await?;
        let (mut responders, mut roles) = (Vec::new(), Vec::new());
        for (realm, models) in scenario.realms.iter().zip(&realms) {
            let responder = |spec| self.responder(spec, scenario.mind.temperature);
            responders.push(RealmResponders {
                sovereign: responder(&models.sovereign).await?,
                chronicle: responder(&models.chronicle).await?,
                echo: responder(&models.echo).await?,
                background: OptionFuture::from(models.background.as_ref().map(responder))
                    .await
                    .transpose()?,
            });
            roles.push((realm.name.as_str(), models.to_string()));
        }
        let announcement = match &roles[..] {
            [(first, role), (second, same)] if role == same => {
                format!("{first} and {second} are ruled by {role}.")
            }
            _ => roles
                .iter()
                .map(|(name, role)| format!("{name} is ruled by {role}."))
                .collect::<Vec<_>>()
                .join(" "),
        };
        Ok((responders, announcement))
    }

    async fn realm_models(
        &self,
        realm: &Civilization,
        assignment: &ModelAssignment,
    ) -> anyhow::Result<RealmModels> {
        let sovereign = self.resolve_with_fallback(&realm.sovereign, &assignment.sovereign).await?;
        let background = match realm.mind.unwrap_or(assignment.mind) {
            MindKind::Plain => None,
            MindKind::Deep => {
                let fallback = assignment.background.as_ref().unwrap_or(&sovereign);
                Some(self.resolve_with_fallback(&realm.background, fallback).await?)
            }
        };
        Ok(RealmModels {
            sovereign,
            chronicle: self.resolve_with_fallback(&realm.chronicle, &assignment.narrator).await?,
            echo: self.resolve_with_fallback(&realm.echo, &assignment.narrator).await?,
            background,
        })
    }
}

/// The model for each role in one realm.
struct RealmModels {
    sovereign: ModelSpec,
    chronicle: ModelSpec,
    echo: ModelSpec,
    /// Only a deep ruler has one.
    background: Option<ModelSpec>,
}

impl RealmModels {
    fn all(&self) -> impl Iterator<Item = &ModelSpec> {
        [&self.sovereign, &self.chronicle, &self.echo].into_iter().chain(&self.background)
    }
}

/// Follows "is ruled by".
impl std::fmt::Display for RealmModels {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}", self.sovereign)?;
        match &self.background {
            Some(dreamer) if *dreamer != self.sovereign => {
                write!(f, ", with a deep mind that dreams with {dreamer}")?
            }
            Some(_) => f.write_str(", with a deep mind")?,
            None => {}
        }
        if self.chronicle != self.sovereign {
            write!(f, ", and narrated by {}", self.chronicle)?;
        }
        Ok(())
    }
}
