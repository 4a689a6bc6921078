//! The columns that a gather will see, as far as they are known before anything runs.

use knobwise_engine::Graph;
use knobwise_wording::{message, suggestion};

use crate::diagnostic::{Result, Span};

pub(crate) struct GatheredColumns {
    known: Vec<String>,
    /// The steps whose sweep columns are all among the known ones.
    steps: Vec<String>,
    /// Whether there are columns whose names come from data.
    is_open: bool,
    /// Whether those may be the sweep columns that an earlier gather has passed on.
    follows_gather: bool,
}

impl GatheredColumns {
    pub fn of(graph: &Graph, from: &[usize]) -> Self {
        let mut columns =
            Self { known: Vec::new(), steps: Vec::new(), is_open: false, follows_gather: false };
        columns.known.extend((from.len() > 1).then(|| "step".to_owned()));
        for step in from.iter().map(|&step| &graph.steps()[step]) {
            columns.known.extend(step.labels.columns.iter().map(|column| column.name.clone()));
            for recipe in
                step.recipes.chunk_by(|one, next| std::sync::Arc::ptr_eq(&one.method, &next.method))
            {
                let declaration = &recipe[0].method.declaration;
                let new: Vec<_> = declaration
                    .columns
                    .iter()
                    .filter(|name| !columns.known.iter().any(|known| known == *name))
                    .collect();
                columns.known.extend(new.into_iter().map(|name| name.to_string()));
                columns.is_open |= declaration.more_columns.is_some();
            }
        }
        let steps = graph.steps().iter().zip(graph.steps_behind(from.iter().copied()));
        for (step, _) in steps.filter(|(_, is_behind)| *is_behind) {
            columns.steps.push(step.name.clone());
            columns.follows_gather |= step.gathers;
        }
        columns
    }

    pub fn has_step(&self, name: &str) -> bool {
        self.steps.iter().any(|step| step == name)
    }

    pub fn check(&self, name: &str, span: Span) -> Result<()> {
        let is_label = name.split_once('.').is_some_and(|(step, _)| self.has_step(step));
        if self.known.iter().any(|known| known == name)
            || (self.is_open && (self.follows_gather || !is_label))
        {
            return Ok(());
        }
        let advice = match self
            .known
            .iter()
            .find(|known| known.split_once('.').is_some_and(|(_, key)| key == name))
        {
            Some(column) => Some(format!("did you mean `{column}`?")),
            None => suggestion(name, &self.known),
        };
        Err(span.problem(message!("the input has no column `{name}`").advise(advice)))
    }
}
