//! `--set NAME=VALUE` and `--set STEP.PARAMETER=VALUE`.

use knobwise_wording::{message, suggestion};

use crate::diagnostic::{Result, Span};
use crate::yaml::{self, Node, Yaml};

/// `STEP.PARAMETER?=VALUE`: another machine's default, for the cells that set no value.
pub(crate) struct Pin {
    pub step: String,
    pub key: String,
    pub value: Node,
}

pub(crate) fn is_pin(text: &str) -> bool {
    text.split_once('=').is_some_and(|(target, _)| target.ends_with('?') && target.contains('.'))
}

impl Pin {
    /// `text` satisfies [`is_pin`].
    pub fn parse(text: &str, source: usize) -> Result<Self> {
        let target = text.split_once("?=").map_or("", |(target, _)| target);
        let (step, key) = target.split_once('.').unwrap_or_default();
        let value = yaml::parse(text, target.len() + "?=".len(), source)?;
        Ok(Self { step: step.into(), key: key.into(), value })
    }
}

pub(crate) fn apply(root: &mut Node, text: &str, source: usize) -> Result<()> {
    let Some((target, _)) = text.split_once('=') else {
        return Err(Span { source, start: 0, end: text.len() }
            .problem("expected NAME=VALUE or STEP.PARAMETER=VALUE"));
    };
    let span = Span { source, start: 0, end: target.len() };
    let value = yaml::parse(text, target.len() + 1, source)?;
    let Some((step, key)) = target.trim().split_once('.') else {
        *existing(root, "params", target.trim(), "param", span)? = value;
        return Ok(());
    };
    let step = existing(root, "steps", step, "step", span)?;
    // A swept key stays swept, so that its column stays for the steps that name it.
    let mut swept = Vec::new();
    if let Some(sweep) = step.get_mut("sweep") {
        match sweep {
            Node { yaml: Yaml::List(grids), .. } => {
                swept.extend(grids.iter_mut().filter_map(|grid| grid.get_mut(key)))
            }
            grid => swept.extend(grid.get_mut(key)),
        }
    }
    if !swept.is_empty() {
        swept.into_iter().for_each(|values| *values = value.clone());
    } else if let Yaml::Map(entries) = &mut step.yaml {
        entries.retain(|(name, _)| name.as_str() != Some(key));
        entries.push((Node { yaml: Yaml::Text(key.into()), span }, value));
    }
    Ok(())
}

fn existing<'a>(
    root: &'a mut Node,
    section: &str,
    name: &str,
    what: &str,
    span: Span,
) -> Result<&'a mut Node> {
    let entries = root.get(section).map_or(Ok(&[][..]), |node| node.entries("a mapping"))?;
    let advice = suggestion(name, entries.iter().filter_map(|(key, _)| key.as_str()));
    let found = root.get_mut(section).and_then(|section| section.get_mut(name));
    found.ok_or_else(|| span.problem(message!("the study has no {what} `{name}`").advise(advice)))
}
