//! Numbers and truth values with their spellings, which JSON has no place for.
//!
//! One with an unusual spelling is the mapping `{"as written": [3.1, "3.10"]}`.

use std::fmt;

use knobwise_expr::format_number;
use knobwise_wording::{AS_WRITTEN, is_bare_scalar};
use serde::de::{Deserialize, DeserializeSeed, Deserializer, IgnoredAny};
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde_json::{Value, json};
use serde_saphyr::Spanned;

/// The value without its spelling.
pub fn bare(value: &Value) -> &Value {
    value.get(AS_WRITTEN).map_or(value, |pair| &pair[0])
}

/// A value as it was written.
pub fn spelling(value: &Value) -> String {
    match (value[AS_WRITTEN][1].as_str().or(value.as_str()), value.as_f64()) {
        (Some(text), _) => text.into(),
        (_, Some(number)) if value.is_f64() => format_number(number),
        _ => value.to_string(),
    }
}

/// The value of a YAML text, with spellings.
pub fn parse(text: &str) -> Result<Value, serde_saphyr::Error> {
    let options = || serde_saphyr::options! { strict_booleans: true };
    let mut value = serde_saphyr::from_str_with_options(text, options())?;
    serde_saphyr::with_deserializer_from_str_with_options(text, options(), |deserializer| {
        Spell { text, value: &mut value }.deserialize(deserializer)
    })?;
    Ok(value)
}

/// Reads a document again, to find where each number and truth value of the first reading stands.
struct Spell<'a> {
    text: &'a str,
    value: &'a mut Value,
}

impl<'de> DeserializeSeed<'de> for Spell<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        match self.value {
            Value::Array(_) | Value::Object(_) => deserializer.deserialize_any(self),
            Value::Number(_) | Value::Bool(_) => {
                let span = Spanned::<IgnoredAny>::deserialize(deserializer)?.defined.span();
                let place = span.byte_offset().zip(span.byte_len());
                let written = place.and_then(|(start, length)| {
                    self.text.get(start as usize..(start + length) as usize)
                });
                if let Some(written) =
                    written.filter(|&it| is_bare_scalar(it) && it != spelling(self.value))
                {
                    *self.value = json!({AS_WRITTEN: [self.value, written]});
                }
                Ok(())
            }
            _ => IgnoredAny::deserialize(deserializer).map(drop),
        }
    }
}

impl<'de> Visitor<'de> for Spell<'_> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a list or a mapping")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        for value in self.value.as_array_mut().into_iter().flatten() {
            items.next_element_seed(Spell { text: self.text, value })?;
        }
        while items.next_element::<IgnoredAny>()?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        while let Some(key) = entries.next_key::<String>()? {
            let unknown = &mut Value::Null;
            let value = self.value.get_mut(key).unwrap_or(unknown);
            entries.next_value_seed(Spell { text: self.text, value })?;
        }
        Ok(())
    }
}
