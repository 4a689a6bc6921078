//! `{each: COLUMN, in: FILE}`: a sweep over the values that a column holds.

use knobwise_engine::Registry;
use knobwise_wording::message;

use crate::Study;
use crate::diagnostic::Result;
use crate::recipes::Files;
use crate::template::Constants;
use crate::yaml::{Node, Yaml};

fn is_each(node: &Node) -> bool {
    let is_alone = matches!(&node.yaml, Yaml::Map(entries) if entries.len() == 1);
    node.get("each").is_some() && (is_alone || node.get("in").is_some())
}

/// Whether some of a sweep key's values come from a file.
pub(crate) fn is_in(values: &Node, constants: &Constants) -> bool {
    let has_each = |values: &Node| values.items().iter().any(is_each);
    has_each(values) || constants.substitute(values).is_ok_and(|values| has_each(&values))
}

pub(crate) struct Reader<'a> {
    pub study: &'a Study,
    pub registry: &'a Registry,
    pub files: &'a mut Files,
}

impl Reader<'_> {
    /// `values` as a list, with what each column holds in the place of its name.
    pub fn resolve(&mut self, values: &Node) -> Result<Node> {
        let mut items = Vec::new();
        for item in values.items() {
            if !is_each(item) {
                items.push(item.clone());
                continue;
            }
            item.refuse_keys_but(&["each", "in"], "a column and its file")?;
            let (Some(column), Some(file)) = (item.get("each"), item.get("in")) else {
                let lack = message!("`each` names a column, but of no file"; "add `in: FILE`");
                return Err(item.span.problem(lack));
            };
            let texts = self.read(file, column)?;
            items.extend(texts.iter().map(|text| Node { yaml: value(text), span: item.span }));
        }
        Ok(Node { yaml: Yaml::List(items), span: values.span })
    }

    fn read(&mut self, file: &Node, column: &Node) -> Result<&[String]> {
        let key = (file.name("the name of one file")?.to_owned(), column.to_string());
        if !self.files.columns.contains_key(&key) {
            let input = self.files.get(self.study, &key.0, file.span)?;
            let texts = self.registry.values_of_column(&input, &key.1);
            let texts = texts.map_err(|error| column.span.problem(error))?;
            self.files.columns.insert(key.clone(), texts);
            self.files.swept.push(input);
        }
        Ok(&self.files.columns[&key])
    }
}

/// A number only where nothing of its spelling is lost.
fn value(text: &str) -> Yaml {
    let is_decimal = text.contains('.') && text.bytes().all(|byte| b"-.0123456789".contains(&byte));
    match (text.parse::<i64>(), text.parse::<f64>()) {
        (Ok(whole), _) if whole.to_string() == text => Yaml::Int(whole, None),
        (_, Ok(number)) if is_decimal && number.is_finite() => Yaml::Float(number, text.into()),
        _ => Yaml::Field(text.into()),
    }
}
