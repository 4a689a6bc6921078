//! What a run would do, and why.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};
use knobwise_engine::{CellId, Evaluation, Key, Provenance, Step, Work};
use serde::Serialize;

use crate::Project;
use crate::history::{Comparison, History, Manifest, Reason, RecipeView, RecordedArgument};

/// An estimate is the mean of at most this many earlier cells.
const ESTIMATE_FROM: usize = 2000;

#[derive(Serialize)]
pub struct StepPlan {
    #[serde(skip)]
    pub name: String,
    pub cells: usize,
    /// Includes cells that equal another one which will run.
    pub cached: usize,
    pub will_run: usize,
    /// Whether these run depends on what their inputs turn out to be.
    pub depends_on_upstream: usize,
    /// If all that may run does. Unknown for a step that has never run.
    pub estimated_seconds: Option<f64>,
    pub causes: Vec<Cause>,
    /// The steps upstream whose own changes it waits for.
    pub waits_for: BTreeSet<String>,
    /// The outside commands that it may run.
    pub commands: BTreeSet<String>,
    /// How often it will run a measured program, if that is known and none fails.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub runs: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub builds: Option<usize>,
}

#[derive(Serialize)]
pub struct Cause {
    pub reason: String,
    pub cells: usize,
}

/// `cells` must have been looked up.
pub fn plan(project: &Project, evaluation: &Evaluation, cells: &[CellId]) -> Vec<StepPlan> {
    let history = History::load(evaluation.cache);
    // A plan without these counts is still a plan.
    let work = evaluation.work(cells).unwrap_or_default();
    let mut counted = Work::default();
    let mut keys = HashSet::default();
    let mut plans: Vec<StepPlan> = Vec::new();
    for (step, cells) in project.graph.by_step(cells) {
        let open: Vec<_> = cells
            .iter()
            .filter(|&&cell| evaluation.done(cell).is_none())
            .map(|&cell| (cell, evaluation.key(cell)))
            .filter(|(_, key)| key.is_none_or(|key| keys.insert(key)))
            .collect();
        let will_run = open.iter().filter(|(_, key)| key.is_some()).count();
        let mut plan = StepPlan {
            name: step.name.clone(),
            cells: cells.len(),
            cached: cells.len() - open.len(),
            will_run,
            depends_on_upstream: open.len() - will_run,
            estimated_seconds: Some(0.0),
            causes: Vec::new(),
            waits_for: BTreeSet::new(),
            commands: open
                .iter()
                .filter_map(|(cell, _)| project.graph.recipe(*cell).command())
                .collect(),
            runs: None,
            builds: None,
        };
        if !open.is_empty() && open.iter().all(|(cell, _)| work.contains_key(cell)) {
            let own = || open.iter().map(|(cell, _)| &work[cell]);
            let (runs, builds) =
                (own().flat_map(|work| &work.runs), own().flat_map(|work| &work.builds));
            plan.runs = Some(runs.filter(|&&run| counted.runs.insert(run)).count());
            plan.builds = Some(builds.filter(|&&build| counted.builds.insert(build)).count());
        }
        if !open.is_empty() {
            let runs = || history.of(&project.study.name).rev();
            let before = runs().find_map(|run| run.manifest(evaluation.cache, &step.name));
            let has_run = runs().any(|run| run.step(&step.name).is_some());
            let unexplained = if has_run { Reason::Lost } else { Reason::NewStep };
            plan.causes = match &before {
                Some(before) => causes(evaluation, step, before, &open),
                None => vec![Cause { reason: unexplained.to_string(), cells: open.len() }],
            };
            plan.estimated_seconds = estimate(evaluation, step, before.as_ref(), &open);
        }
        if plan.depends_on_upstream > 0 {
            let is_input = |other: &&StepPlan| {
                step.inputs().any(|input| project.graph.steps()[input].name == other.name)
            };
            for input in plans.iter().filter(is_input) {
                plan.waits_for.extend(
                    input
                        .waits_for
                        .iter()
                        .chain((input.will_run > 0).then_some(&input.name))
                        .cloned(),
                );
            }
        }
        plans.push(plan);
    }
    plans
}

fn causes(
    evaluation: &Evaluation,
    step: &Step,
    before: &Manifest,
    open: &[(CellId, Option<Key>)],
) -> Vec<Cause> {
    let comparison = Comparison::new(&step.labels, before);
    let mut counts = BTreeMap::new();
    // Neighbours often share a recipe, which is then put into words once.
    let (mut described, mut arguments) = (None, Vec::new());
    for &(cell, key) in open {
        let (index, recipe) = (evaluation.graph.recipe_index(cell), evaluation.graph.recipe(cell));
        if described.replace(index) != Some(index) {
            arguments =
                recipe.arguments.arguments().iter().map(|one| RecordedArgument::of(one)).collect();
        }
        let (declaration, cell) = (&recipe.method.declaration, cell - step.cells.start);
        let method = declaration.name();
        let now = RecipeView { method, version: declaration.version, arguments: arguments.iter() };
        let mut reasons = comparison.changes(cell, now);
        if let Some(facts) = evaluation.facts_of(cell + step.cells.start) {
            reasons.extend(Reason::changed_facts(evaluation.recorded_facts(), &facts));
        }
        if let Some(key) = key {
            reasons = comparison.reasons(cell, key, reasons);
        }
        let is_own = |reason: &Reason| key.is_some() || reason.lies_in(&step.name);
        reasons
            .into_iter()
            .filter(is_own)
            .for_each(|reason| *counts.entry(reason).or_insert(0) += 1);
    }
    counts.into_iter().map(|(reason, cells)| Cause { reason: reason.to_string(), cells }).collect()
}

/// By the mean wall time of earlier cells of the same method, or else of the same step.
fn estimate(
    evaluation: &Evaluation,
    step: &Step,
    before: Option<&Manifest>,
    open: &[(CellId, Option<Key>)],
) -> Option<f64> {
    let method_of = |cell| evaluation.graph.recipe(cell).method.declaration.name();
    let spread = |cells: usize| (0..cells).step_by(cells.div_ceil(ESTIMATE_FROM).max(1));
    let cached = spread(step.cells.len()).map(|cell| cell + step.cells.start);
    let cached = cached.filter_map(|cell| Some((method_of(cell), evaluation.done(cell)?.0)));
    let earlier = before.iter().flat_map(|before| {
        spread(before.labels.cells)
            .filter_map(|cell| Some((before.method(cell), before.key(cell)?)))
    });
    let mut sums: HashMap<Option<&str>, (f64, f64)> = HashMap::default();
    for (method, key) in cached.chain(earlier) {
        let Some(provenance) = evaluation.cache.with_record(&key, Provenance::of).flatten() else {
            continue;
        };
        for group in [Some(method), None] {
            let (sum, count) = sums.entry(group).or_default();
            (*sum, *count) = (*sum + provenance.wall.as_secs_f64(), *count + 1.0);
        }
    }
    let mean =
        |cell| sums.get(&Some(method_of(cell))).or(sums.get(&None)).map(|(sum, count)| sum / count);
    open.iter().map(|&(cell, _)| mean(cell)).sum()
}
