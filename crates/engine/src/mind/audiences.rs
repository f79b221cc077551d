//! Asks a ruler to speak outside its yearly order: to the Architect, and to its heir.

use futures_util::future::try_join_all;
use gilded_void_core::history::deep_mind::MessageIntent;
use gilded_void_core::history::{Audience, CommandKind, QueuedCommand, Utterance};
use gilded_void_core::world::DicePurpose;
use gilded_void_llm::Priority;
use gilded_void_text::clip;
use minijinja::context;

use super::responder::RequestSettings;
use super::{Minds, Responder, RulerContext, scripted};

/// How much of a message a guided model sees. It sees the text twice, and one character can take four tokens.
pub(super) const MAX_GUIDED_CHARS: usize = 300;
pub(super) const SPEECH: RequestSettings =
    RequestSettings { priority: Priority::Sovereign, max_tokens: 140, temperature_scale: 1.0 };

impl Minds {
    /// A plain ruler's answers to the messages among `commands`.
    pub async fn hold_audiences(
        &self,
        ruler: RulerContext<'_>,
        commands: &[QueuedCommand],
    ) -> anyhow::Result<Vec<Audience>> {
        let responder = &self.responders(ruler.civ).sovereign;
        let messages = commands.iter().filter_map(|QueuedCommand { id, command }| match &command.kind {
            CommandKind::Say(message) if command.to.contains(&ruler.civ) => {
                Some((*id, shown_to(responder, message)))
            }
            _ => None,
        });
        try_join_all(messages.map(|(command, message)| async move {
            let prompt = self.ruler_prompt("audience.jinja", &["reply"], ruler, context! { message })?;
            let dice = self.rules().dice(ruler.world.tick, ruler.civ, DicePurpose::Answer).stream(command.0);
            let script = || scripted::answer(MessageIntent::Talk);
            Ok(Audience { command, answer: responder.ask_prose(prompt, SPEECH, dice, script).await? })
        }))
        .await
    }

    /// `ruler.world` is the end of the reign's last year.
    pub async fn dictate_testament(&self, ruler: RulerContext<'_>) -> anyhow::Result<Utterance> {
        let prompt = self.ruler_prompt("testament.jinja", &["reply"], ruler, context! {})?;
        let dice = self.rules().dice(ruler.world.tick, ruler.civ, DicePurpose::Testament);
        self.responders(ruler.civ).sovereign.ask_prose(prompt, SPEECH, dice, scripted::testament).await
    }
}

/// As much of the Architect's message as fits in this responder's prompt.
pub(super) fn shown_to(responder: &Responder, message: &str) -> String {
    clip(message, if responder.is_guided() { MAX_GUIDED_CHARS } else { usize::MAX })
}
