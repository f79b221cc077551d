//! Joins the chunks of a streamed reply into the reply that the server would have sent whole.

use serde_json::Value;

use super::TextListener;

/// The fields whose text arrives in pieces.
const PIECEWISE: [&str; 5] = ["content", "thinking", "reasoning_content", "reasoning", "refusal"];

/// `content` is the JSON pointer to the text that `listener` is given.
pub(super) fn add_chunk(reply: &mut Value, chunk: Value, content: &str, listener: &TextListener) {
    merge(reply, chunk, false);
    reply.pointer(content).and_then(Value::as_str).into_iter().for_each(|text| listener.notify(text));
}

fn merge(whole: &mut Value, part: Value, is_piecewise: bool) {
    match (whole, part) {
        (_, Value::Null) => {}
        (Value::String(text), Value::String(more)) if is_piecewise => *text += &more,
        (whole @ (Value::Object(_) | Value::Null), Value::Object(fields)) => {
            for (key, value) in fields {
                let key = if key == "delta" { "message" } else { &key };
                merge(&mut whole[key], value, PIECEWISE.contains(&key));
            }
        }
        (whole @ (Value::Array(_) | Value::Null), Value::Array(parts)) => {
            let mut items = whole.as_array_mut().map(std::mem::take).unwrap_or_default();
            items.resize(items.len().max(parts.len()), Value::Null);
            items.iter_mut().zip(parts).for_each(|(item, part)| merge(item, part, false));
            *whole = items.into();
        }
        (whole, part) => *whole = part,
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use serde_json::json;

    use super::*;

    #[test]
    fn deltas_add_up_to_a_whole_reply() {
        let ((sender, heard), mut reply) = (mpsc::channel(), Value::Null);
        let listener = TextListener::new(move |text| sender.send(text.to_owned()).unwrap());
        for chunk in [
            json!({"model": "m", "choices": [{"delta": {"content": null, "reasoning": "Hm."}}]}),
            json!({"model": "m", "choices": [{"delta": {"content": "Be "}, "finish_reason": null}]}),
            json!({"model": "m", "choices": [{"delta": {"content": "still."}, "finish_reason": "stop"}]}),
            json!({"model": "m", "choices": [], "usage": {"total_tokens": 9}}),
        ] {
            add_chunk(&mut reply, chunk, "/choices/0/message/content", &listener);
        }
        let choice =
            json!({"message": {"content": "Be still.", "reasoning": "Hm."}, "finish_reason": "stop"});
        assert_eq!(reply, json!({"model": "m", "choices": [choice], "usage": {"total_tokens": 9}}));
        assert_eq!(heard.try_iter().collect::<Vec<_>>(), ["Be ", "Be still.", "Be still."]);
    }
}
