//! What the report tells of one data set.

use itertools::Itertools;
use knobwise_engine::{CellId, Evaluation};
use knobwise_stages::data::dataset::Dataset;

use crate::text::cut;

/// One data set, in few enough bytes to keep many.
pub struct Set {
    pub system: String,
    pub labels: String,
    /// Those that were measured, in any context.
    pub configurations: usize,
    pub failures: usize,
    pub options: usize,
    /// The target first.
    pub properties: Vec<String>,
    pub context: Vec<String>,
}

/// The study's own name for it, or else its command or its file.
fn system(evaluation: &Evaluation, cell: CellId) -> String {
    let (step, recipe) = (evaluation.graph.step_of(cell), evaluation.graph.recipe(cell));
    let keys = ["name", "system"];
    let mut labels = step.labels.of(cell - step.cells.start);
    let swept = labels.find(|(name, _)| keys.iter().any(|key| name.ends_with(&format!(".{key}"))));
    let given = || keys.iter().find_map(|key| recipe.arguments.find(key)?.value.as_str());
    let file = || {
        let arguments =
            ["measurements", "model"].into_iter().filter_map(|it| recipe.arguments.find(it));
        let mut files = arguments.map(|argument| &argument.files).filter(|files| !files.is_empty());
        Some(files.next()?.iter().map(|file| end_of(&file.name)).join(", "))
    };
    let name = (swept.map(|(_, value)| value.to_string()))
        .or_else(|| given().map(String::from))
        .or_else(|| recipe.command())
        .or_else(file)
        .unwrap_or_else(|| step.name.clone());
    let is_made_up =
        step.stage == "synthesize" || recipe.method.declaration.method_name() == Some("built-in");
    format!("{}{}", cut(&name, 200), if is_made_up { " (synthetic)" } else { "" })
}

/// A file's name with that of its folder, which often is the system's.
fn end_of(path: &str) -> &str {
    path.rmatch_indices('/').nth(1).map_or(path, |(at, _)| &path[at + 1..])
}

impl Set {
    pub fn of(evaluation: &Evaluation, cell: CellId, dataset: &Dataset) -> Self {
        let (data, options) = (dataset.data(), dataset.space().options());
        let settable = data.settable();
        let configurations = match data.context() {
            [] => data.rows().len(),
            _ => data.rows().project(&settable).iter().unique().count(),
        };
        let context = |&at: &u32| {
            format!("{} ({})", options[at as usize].name, options[at as usize].describe())
        };
        let names = data.properties().map(|property| property.name.clone()).collect_vec();
        let is_deviation =
            |name: &str| name.strip_suffix("_sd").is_some_and(|of| names.iter().any(|it| it == of));
        Self {
            system: system(evaluation, cell),
            labels: evaluation.graph.describe(cell),
            configurations,
            failures: data.failures().len(),
            options: settable.len(),
            properties: names.iter().filter(|name| !is_deviation(name)).cloned().collect(),
            context: data.context().iter().map(context).collect(),
        }
    }

    pub fn is_measured(&self) -> bool {
        !self.properties.is_empty()
    }
}
