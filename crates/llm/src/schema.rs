//! Turns a request's reply format into the JSON schema that a server enforces.
//!
//! For a guided model the schema also begins each sentence: a constant field holds its lead, and a pattern
//! holds its opener.

use serde_json::{Map, Value, json};

use super::{ReplyField, ReplyFormat, Request, SentenceStart};

/// Ends the name of a field that holds a lead.
const LEAD_SUFFIX: &str = "_lead";
/// What a guided model may add to an opener: plain words, to the end of one sentence.
const ENDING_PATTERN: &str = " [a-zA-Z][a-zA-Z ,'-]{15,200}[.]";

impl Request {
    pub(super) fn schema(&self) -> Option<Value> {
        let (fields, starts): (Vec<(String, &ReplyField)>, _) = match &self.reply {
            ReplyFormat::Prose(_) if !self.is_guided => return None,
            ReplyFormat::Prose(starts) => (
                (1..=starts.len()).map(|nth| (format!("sentence_{nth}"), &ReplyField::Sentence)).collect(),
                starts,
            ),
            ReplyFormat::Object(fields, starts) => {
                (fields.iter().map(|(name, field)| (name.to_string(), field)).collect(), starts)
            }
        };
        let (mut starts, mut properties) = (starts.iter().filter(|_| self.is_guided), Map::new());
        for (name, field) in fields {
            let mut property = field.schema();
            if let ReplyField::Sentence = field
                && let Some(SentenceStart { lead, opener }) = starts.next()
            {
                if !lead.is_empty() {
                    properties
                        .insert(name.clone() + LEAD_SUFFIX, json!({ "type": "string", "enum": [lead] }));
                }
                property["pattern"] = format!("^{}{ENDING_PATTERN}$", literal(opener)).into();
            }
            properties.insert(name, property);
        }
        Some(object_schema(properties))
    }

    /// A server's reply without what [`Self::schema`] added to guide it.
    pub(super) fn without_guidance(&self, reply: String) -> String {
        let object = serde_json::from_str::<Map<String, Value>>(&reply).ok().filter(|_| self.is_guided);
        let Some(mut object) = object else { return reply };
        object.retain(|name, _| !name.ends_with(LEAD_SUFFIX));
        match self.reply {
            ReplyFormat::Prose(_) => object.values().filter_map(Value::as_str).collect::<Vec<_>>().join(" "),
            ReplyFormat::Object(..) => Value::Object(object).to_string(),
        }
    }
}

impl ReplyField {
    fn schema(&self) -> Value {
        match self {
            Self::Sentence => json!({ "type": "string" }),
            Self::Choice { choices, .. } => {
                json!({ "type": "string", "enum": Value::from_iter(choices.values()) })
            }
            Self::Boolean => json!({ "type": "boolean" }),
            Self::Object(fields) => {
                object_schema(fields.iter().map(|(name, field)| (name.to_string(), field.schema())).collect())
            }
        }
    }
}

fn object_schema(properties: Map<String, Value>) -> Value {
    let required: Vec<_> = properties.keys().collect();
    json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}

/// Servers disagree about escapes in a pattern, so anything that would need one is left out.
fn literal(opener: &str) -> String {
    opener.chars().filter(|letter| letter.is_alphanumeric() || " ,'-".contains(*letter)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn request(is_guided: bool) -> Request {
        let start = SentenceStart { lead: "It rained.".into(), opener: "In Ur (the old), a".into() };
        Request { reply: ReplyFormat::Prose(vec![start]), is_guided, ..Request::greeting("") }
    }

    #[test]
    fn free_prose_has_no_schema() {
        assert_eq!(request(false).schema(), None);
    }

    #[test]
    fn a_guided_sentence_follows_its_lead_and_comes_back_without_it() {
        let (request, reply) =
            (request(true), r#"{"sentence_1_lead":"It rained.","sentence_1":"In Ur, a hen laid."}"#);
        let schema = request.schema().unwrap();
        assert_eq!(schema["required"], json!(["sentence_1_lead", "sentence_1"]));
        assert_eq!(
            schema["properties"]["sentence_1"]["pattern"],
            format!("^In Ur the old, a{ENDING_PATTERN}$")
        );
        assert_eq!(request.without_guidance(reply.into()), "In Ur, a hen laid.");
    }
}
