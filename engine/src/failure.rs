//! The error of a cell as a value.

use crate::Message;

/// Reads as the whole chain of `error` does, and keeps the advice and parameter of a [`Message`] in it.
pub fn message_of(error: &anyhow::Error) -> Message {
    let mut parts: Vec<_> = error.chain().map(ToString::to_string).collect();
    let cause = error.root_cause().downcast_ref::<Message>();
    if let Some((last, cause)) = parts.last_mut().zip(cause) {
        last.clone_from(&cause.fact);
    }
    let outermost = error.downcast_ref::<Message>();
    Message {
        fact: parts.join(": "),
        advice: cause.and_then(|cause| cause.advice.clone()),
        parameter: outermost.into_iter().chain(cause).find_map(|message| message.parameter),
    }
}

#[cfg(test)]
mod tests {
    use knobwise_wording::message;

    use super::*;

    #[test]
    fn a_message_keeps_its_parts_under_a_context() {
        let error =
            anyhow::Error::from(message!("size" => "too many"; "ask for 4")).context("a.csv");
        assert_eq!(message_of(&error), message!("size" => "a.csv: too many"; "ask for 4"));
        assert_eq!(message_of(&anyhow::anyhow!("a; b")), Message::new("a; b"));
    }
}
