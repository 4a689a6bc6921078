//! A step as it is written.

use itertools::Itertools;
use knobwise_wording::{message, nearest};

use crate::diagnostic::{Problem, Result, Span};
use crate::template::{self, Constants, Use};
use crate::yaml::{Node, Yaml};

pub(crate) const STEP_KEYS: [&str; 4] = ["stage", "from", "sweep", "about"];

pub(crate) struct StepSpec {
    pub name: String,
    pub span: Span,
    pub stage: Node,
    pub about: Option<String>,
    pub from: Vec<Node>,
    /// The steps that its values name as `{as: STEP}`.
    pub references: Vec<Node>,
    /// The steps whose sweep keys it uses as `${STEP.KEY}`: of its `references` or, without inputs, any.
    pub follows: Vec<Node>,
    pub fixed: Vec<Setting>,
    /// At least one; without a sweep, one of no keys.
    pub grids: Vec<Grid>,
}

pub(crate) struct Setting {
    pub key: String,
    pub span: Span,
    pub value: Node,
}

#[derive(Default)]
pub(crate) struct Grid {
    pub when: Vec<Setting>,
    /// In the order of [`key_order`].
    pub keys: Vec<Setting>,
}

/// Columns and cells follow this order rather than the file's, so that reordering keys changes no
/// result. The last key varies fastest.
fn key_order(key: &str) -> (u8, &str) {
    (u8::from(key != "method") + u8::from(key == "seed"), key)
}

/// Whether it is safe as a file name and as the first half of a column name.
pub(crate) fn is_plain_name(name: &str) -> bool {
    let is_plain = |letter: char| letter.is_alphanumeric() || "_-".contains(letter);
    (1..=100).contains(&name.len()) && name.chars().all(is_plain) && !name.starts_with('-')
}

/// The first of `settings` whose key looks like a misspelling of one of the `missing` keys.
pub(crate) fn slip_for<'a>(
    missing: &[&str],
    settings: impl IntoIterator<Item = &'a Setting>,
) -> Option<Problem> {
    settings.into_iter().find_map(|Setting { key, span, .. }| {
        let meant = nearest(key, missing).filter(|meant| meant != key)?;
        Some(span.problem(message!("unknown key `{key}`"; "did you mean `{meant}`?")))
    })
}

fn settings(node: &Node, what: &str) -> Result<Vec<Setting>> {
    let setting = |(key, value): &(Node, Node)| Setting {
        key: key.to_string(),
        span: key.span,
        value: value.clone(),
    };
    Ok(node.entries(what)?.iter().map(setting).collect())
}

impl StepSpec {
    pub fn parse(name: &Node, body: &Node, constants: &Constants) -> Result<Self> {
        let span = name.span;
        let name = name.to_string();
        if !is_plain_name(&name) {
            return Err(
                span.problem("a step's name is made of up to 100 letters, digits, `_` and `-`")
            );
        }
        let mut fixed = settings(body, "a step, such as `{stage: sample, from: data}`")?;
        fixed.retain(|setting| !STEP_KEYS.contains(&setting.key.as_str()));
        let Some(stage) = body.get("stage") else {
            let slip = slip_for(&["stage"], &fixed);
            return Err(
                slip.unwrap_or_else(|| span.problem(format!("step `{name}` has no `stage`")))
            );
        };
        let from = body.get("from").map(|from| constants.substitute(from)).transpose()?;
        let grids =
            body.get("sweep").map_or(Ok(vec![Grid::default()]), |sweep| grids(sweep, constants))?;
        let from = from.map_or(Vec::new(), |from| from.items().to_vec());
        let mut step = Self {
            name,
            span,
            stage: constants.substitute(stage)?,
            about: body.prose("about")?,
            from,
            references: Vec::new(),
            follows: Vec::new(),
            fixed,
            grids,
        };
        step.references = step.find_references(constants)?;
        let is_named = |name: &Node| step.references.iter().any(|it| it.as_str() == name.as_str());
        let mut follows = step.find_followed(constants);
        follows.retain(|name| step.from.is_empty() || is_named(name));
        step.follows = follows;
        Ok(step)
    }

    fn find_followed(&self, constants: &Constants) -> Vec<Node> {
        let used = self.values().flat_map(|value| {
            template::uses(value).into_iter().map(|used| (used.name, value.span))
        });
        let steps = used
            .chain(self.conditions().map(|when| (when.key.as_str(), when.span)))
            .filter(|(name, _)| constants.get(name).is_none())
            .filter_map(|(name, span)| Some((name.split_once('.')?.0, span)))
            .filter(|(step, _)| *step != self.name);
        let steps = steps.sorted_by_key(|(step, _)| *step).dedup_by(|one, other| one.0 == other.0);
        steps.map(|(step, span)| Node { yaml: Yaml::Text(step.into()), span }).collect()
    }

    fn find_references(&self, constants: &Constants) -> Result<Vec<Node>> {
        let mut found = Vec::new();
        let params = self.uses().filter_map(|used| constants.get(used.name));
        for value in self.values().chain(params) {
            value.walk(&mut |node| {
                if matches!(&node.yaml, Yaml::Map(entries) if entries.len() == 1) {
                    found.extend(node.get("as"));
                }
            });
        }
        found.into_iter().map(|name| constants.substitute(name)).collect()
    }

    pub fn swept(&self) -> impl Iterator<Item = &Setting> {
        self.grids.iter().flat_map(|grid| &grid.keys)
    }

    /// The keys of all its grids, in the order of their columns.
    pub fn sweep_keys(&self) -> Vec<&str> {
        let mut keys: Vec<_> = self.swept().map(|setting| setting.key.as_str()).collect();
        keys.sort_by_key(|key| key_order(key));
        keys.dedup();
        keys
    }

    pub fn conditions(&self) -> impl Iterator<Item = &Setting> {
        self.grids.iter().flat_map(|grid| &grid.when)
    }

    fn values(&self) -> impl Iterator<Item = &Node> {
        self.fixed.iter().chain(self.swept()).chain(self.conditions()).map(|setting| &setting.value)
    }

    pub fn uses(&self) -> impl Iterator<Item = Use<'_>> {
        self.values().flat_map(template::uses)
    }
}

fn grids(sweep: &Node, constants: &Constants) -> Result<Vec<Grid>> {
    let resolved = |node: &Node| match node.yaml {
        Yaml::Template(_) => constants.substitute(node),
        _ => Ok(node.clone()),
    };
    let grid = |node: &Node| {
        let node = resolved(node)?;
        let mut keys = settings(&node, "a grid, such as `{seed: [0, 1]}`")?;
        keys.retain(|setting| setting.key != "when");
        keys.sort_by(|one, other| key_order(&one.key).cmp(&key_order(&other.key)));
        if let Some(odd) = keys
            .iter()
            .find(|setting| !is_plain_name(&setting.key) || STEP_KEYS.contains(&&*setting.key))
        {
            return Err(odd.span.problem(
                message!("`{}` cannot be swept", odd.key; "sweep a parameter or a variable"),
            ));
        }
        let when =
            node.get("when").map(|when| settings(when, "a mapping, such as `{data.system: x264}`"));
        Ok(Grid { when: when.transpose()?.unwrap_or_default(), keys })
    };
    match resolved(sweep)?.items() {
        [] => Err(sweep.span.problem(message!("this sweep has no grid"; "give one or remove it"))),
        nodes => nodes.iter().map(grid).collect(),
    }
}
