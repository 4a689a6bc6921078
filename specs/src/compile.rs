//! From a study to a graph of cells, one step at a time.

use std::sync::Arc;

use foldhash::HashMap;
use itertools::Itertools;
use knobwise_engine::{
    Graph, Inputs, Kind, LabelColumn, Labels, Recipe, Registered, Registry, Step,
};
use knobwise_wording::message;

use crate::columns::KeyColumn;
use crate::diagnostic::{Problem, Result};
use crate::expand::{self, Scope, too_many_cells};
use crate::gathered::GatheredColumns;
use crate::pairing::{Input, Partners, Rows, pick};
use crate::recipes::{self, Files, RecipeMaker};
use crate::step::StepSpec;
use crate::{Diagnostic, Study, conditions, each, order, size, uses};

/// The most cells that a study may have.
pub const MAX_CELLS: usize = 5_000_000;
/// The most inputs that all its cells together may have.
const MAX_INPUTS: usize = 10 * MAX_CELLS;

pub struct Compiled {
    pub graph: Graph,
    pub warnings: Vec<Diagnostic>,
}

impl Study {
    /// Checks the whole study, and hashes its files.
    pub fn compile(&self, registry: &Registry) -> std::result::Result<Compiled, Diagnostic> {
        size::check(self, registry).map_err(|problem| problem.error(&self.sources))?;
        let mut compiler = Compiler::new(self, registry);
        for index in 0..self.steps.len() {
            compiler.add_step(index).map_err(|problem| problem.error(&self.sources))?;
        }
        let warnings =
            compiler.warnings.into_iter().map(|problem| problem.warning(&self.sources)).collect();
        compiler.graph.swept_files = compiler.files.swept;
        Ok(Compiled { graph: compiler.graph, warnings })
    }
}

struct Compiler<'a> {
    study: &'a Study,
    registry: &'a Registry,
    graph: Graph,
    /// The sweep keys of all steps so far, and the same as result columns.
    keys: Vec<KeyColumn>,
    labels: Vec<LabelColumn>,
    /// For each step, which keys its label columns are.
    columns: Vec<Vec<usize>>,
    /// The steps with keys that only some cells get, through `{as: STEP}`, and those keys.
    partial_columns: Vec<(usize, Vec<usize>)>,
    files: Files,
    inputs: usize,
    warnings: Vec<Problem>,
}

/// A point of a step's own sweep.
struct Point {
    codes: Vec<u32>,
    recipe: usize,
    /// Which of the step's references its parameters name.
    reference: Option<usize>,
}

/// A step's own sweep at each row of its inputs.
struct Sweep {
    keys: Vec<KeyColumn>,
    recipes: Vec<Recipe>,
    /// Rows that agree in the variables which the step uses share one list of points.
    lists: Vec<Vec<Point>>,
    list_of_row: Vec<usize>,
}

impl<'a> Compiler<'a> {
    fn new(study: &'a Study, registry: &'a Registry) -> Self {
        let (keys, labels, columns, partial_columns, files, inputs, warnings) = Default::default();
        Self {
            study,
            registry,
            graph: Graph::new(study.folder().to_owned())
                .with_pinned_facts(study.pinned_facts.clone()),
            keys,
            labels,
            columns,
            partial_columns,
            files,
            inputs,
            warnings,
        }
    }

    fn input(&self, step: usize) -> Input<'_> {
        Input { step: &self.graph.steps()[step], columns: &self.columns[step] }
    }

    fn room(&self) -> usize {
        MAX_CELLS - self.graph.cell_count()
    }

    fn add_step(&mut self, index: usize) -> Result<()> {
        let steps = &self.study.steps;
        let spec = &steps[index];
        let positions = |names: &[_]| {
            names.iter().map(|name| order::position(steps, name)).collect::<Result<Vec<_>>>()
        };
        let (from, mut references) = (positions(&spec.from)?, positions(&spec.references)?);
        references.sort_by_key(|&step| &steps[step].name);
        references.dedup();
        let kinds: Vec<_> = from.iter().map(|&step| self.graph.steps()[step].kind).collect();
        let methods = recipes::candidates(self.registry, spec, &kinds)?;
        let swept = [from.clone(), positions(&spec.follows)?].concat();
        let mut rows = self.rows(spec, &methods[0], &swept)?;
        if swept.len() > from.len() {
            rows.keep_inputs(from.len());
        }
        let upstream: Vec<_> = rows.columns.iter().map(|&key| &self.keys[key]).collect();
        self.warnings.extend(conditions::check(self.study, self.registry, spec, &upstream)?);
        let sweep = self.sweep(index, &methods, &from, &references, &rows)?;

        let start = self.graph.cell_count();
        let (mut columns, codes) = self.add_cells(spec, &rows, &sweep, &references)?;
        if !sweep.lists.iter().flatten().map(|point| point.reference).all_equal() {
            self.partial_columns.push((index, columns[rows.columns.len()..].to_vec()));
        }
        columns.extend((self.keys.len()..).take(sweep.keys.len()));
        self.labels.extend(sweep.keys.iter().map(KeyColumn::to_labels));
        self.keys.extend(sweep.keys);
        let cells = start..self.graph.cell_count();
        let label_columns = columns.iter().map(|&key| self.labels[key].clone()).collect();
        self.columns.push(columns);
        self.graph.add_step(Step {
            name: spec.name.clone(),
            stage: methods[0].declaration.stage,
            kind: output_kind(spec, &sweep.recipes, &kinds)?,
            gathers: methods[0].declaration.is_gather(),
            labels: Labels { columns: label_columns, cells: cells.len(), codes },
            recipes: sweep.recipes,
            from,
            references,
            cells,
        });
        Ok(())
    }

    fn rows(&self, spec: &StepSpec, method: &Registered, from: &[usize]) -> Result<Rows> {
        let inputs: Vec<_> = from.iter().map(|&step| self.input(step)).collect();
        let Inputs::Gathered { by, .. } = method.declaration.inputs else {
            self.refuse_lone_cells(spec, from)?;
            return Rows::paired(&inputs, self.room()).ok_or_else(|| too_many_cells(spec));
        };
        if let Some(twice) =
            (1..from.len()).find(|&position| from[..position].contains(&from[position]))
        {
            return Err(spec.from[twice]
                .span
                .problem("this step is listed twice, so its results would count twice"));
        }
        if let Some(swept) = spec.swept().find(|setting| Some(setting.key.as_str()) == by) {
            return Err(swept.span.problem(format!(
                "`{}` decides the step's cells, so it cannot be swept",
                swept.key
            )));
        }
        let mut shared = inputs[0].columns.to_vec();
        shared.retain(|key| inputs.iter().all(|input| input.columns.contains(key)));
        let upstream: Vec<_> = shared.iter().map(|&key| &self.keys[key]).collect();
        let mut named = Vec::new();
        if let Some(setting) = spec.fixed.iter().find(|setting| Some(setting.key.as_str()) == by) {
            for name in self.study.constants.substitute(&setting.value)?.items() {
                named.push(shared[expand::named_column(&upstream, &name.to_string(), name.span)?]);
            }
        }
        shared.retain(|key| named.contains(key));
        Ok(Rows::grouped(&inputs, shared))
    }

    /// A cell that lacks the columns of an `{as: STEP}` would silently find no partner in an input
    /// that has them from elsewhere.
    fn refuse_lone_cells(&self, spec: &StepSpec, from: &[usize]) -> Result<()> {
        let upstream = from.iter().map(|&input| self.graph.steps_behind([input])).collect_vec();
        for (step, columns) in &self.partial_columns {
            let lacks_step = |at: &usize| !upstream[*at][*step];
            let has_columns =
                |at: &usize| self.columns[from[*at]].iter().any(|key| columns.contains(key));
            if upstream.iter().any(|steps| steps[*step])
                && let Some(at) = (0..from.len()).filter(lacks_step).find(has_columns)
            {
                let name = spec.from.get(at).unwrap_or_else(|| &spec.follows[at - spec.from.len()]);
                return Err(name.span.problem(message!("only some cells of `{}` take their size from another step, so the rest have no partner here", self.graph.steps()[*step].name; "give the sizes with `as` a step of their own")));
            }
        }
        Ok(())
    }

    fn sweep(
        &mut self,
        index: usize,
        methods: &[Arc<Registered>],
        from: &[usize],
        references: &[usize],
        rows: &Rows,
    ) -> Result<Sweep> {
        let (study, spec, room) = (self.study, &self.study.steps[index], self.room());
        let (mut keys, mut variables) = (Vec::new(), Vec::new());
        for key in spec.sweep_keys() {
            let (is_variable, reading) = uses::of(key, index, study, self.registry);
            keys.push(KeyColumn::new(index, &spec.name, key, reading));
            variables.extend(is_variable.then_some(key));
        }
        let gathered =
            methods[0].declaration.is_gather().then(|| GatheredColumns::of(&self.graph, from));
        let mut maker = RecipeMaker {
            study,
            step: spec,
            methods,
            variables,
            gathered,
            files: &mut self.files,
            checked: Default::default(),
        };

        let upstream: Vec<_> = rows.columns.iter().map(|&key| &self.keys[key]).collect();
        let names: Vec<_> = spec
            .uses()
            .map(|used| used.name)
            .chain(spec.conditions().map(|when| when.key.as_str()))
            .collect();
        let used: Vec<_> = (0..upstream.len())
            .filter(|&at| names.iter().any(|name| upstream[at].is_called(name)))
            .collect();
        let mut sweep =
            Sweep { keys, recipes: Vec::new(), lists: Vec::new(), list_of_row: Vec::new() };
        let mut list_of_values = HashMap::default();
        for row in 0..rows.len() {
            let list =
                *list_of_values.entry(pick(rows.codes(row), &used)).or_insert(sweep.lists.len());
            sweep.list_of_row.push(list);
            if list < sweep.lists.len() {
                continue;
            }
            let constants = &study.constants;
            let scope = Scope {
                constants,
                upstream: &upstream,
                upstream_codes: rows.codes(row),
                own: &[],
                own_codes: &[],
            };
            // Where all rows share the list, its length alone shows a study that is too large.
            let limit =
                if used.is_empty() { room / rows.len() } else { room - sweep.recipes.len() };
            let mut points = Vec::new();
            let mut reader = each::Reader { study, registry: self.registry, files: maker.files };
            for codes in expand::points(spec, &scope, &mut sweep.keys, limit, &mut reader)? {
                let (recipe, named) =
                    maker.make(&Scope { own: &sweep.keys, own_codes: &codes, ..scope })?;
                let position =
                    |name| references.iter().position(|&step| study.steps[step].name == name);
                let indirect =
                    || spec.span.problem("`{as: STEP}` must stand in this step or in a param");
                let reference =
                    named.map(|name| position(name).ok_or_else(indirect)).transpose()?;
                points.push(Point { codes, recipe: sweep.recipes.len(), reference });
                sweep.recipes.push(recipe);
            }
            sweep.lists.push(points);
        }
        Ok(sweep)
    }

    /// Returns the label columns that come from upstream, and the labels of the new cells.
    fn add_cells(
        &mut self,
        spec: &StepSpec,
        rows: &Rows,
        sweep: &Sweep,
        references: &[usize],
    ) -> Result<(Vec<usize>, Vec<u32>)> {
        let mut columns = rows.columns.clone();
        let partners: Vec<_> = references
            .iter()
            .map(|&step| Partners::new(&rows.columns, self.input(step), &mut columns))
            .collect();
        let points = |row: usize| &sweep.lists[sweep.list_of_row[row]];
        let (mut cells, mut inputs) = (0, self.inputs);
        for row in 0..rows.len() {
            let copies = |point: &Point| {
                point.reference.map_or(1, |step| partners[step].of(rows.codes(row)).len())
            };
            let count: usize = points(row).iter().map(copies).sum();
            (cells, inputs) = (cells + count, inputs + count * rows.inputs(row).len());
            if cells > self.room() {
                return Err(too_many_cells(spec));
            } else if inputs > MAX_INPUTS {
                return Err(spec.span.problem(message!("with step `{}`, the cells of the study would read over {MAX_INPUTS} results", spec.name; "make its sweep or those of its inputs smaller")));
            }
        }
        if cells == 0 {
            return Err(spec.span.problem(format!(
                "step `{}` has no cells: no `when` holds, or its inputs share none",
                spec.name
            )));
        }

        let mut codes = Vec::with_capacity(cells * (columns.len() + sweep.keys.len()));
        let mut new_cells = Vec::with_capacity(cells);
        for row in 0..rows.len() {
            for point in points(row) {
                let mut add = |partner: Option<(&Partners, _)>| {
                    let start = codes.len();
                    codes.extend(rows.codes(row));
                    codes.resize(start + columns.len(), 0);
                    partner.inspect(|(partners, cell)| {
                        partners.copy_labels(*cell, &mut codes[start..])
                    });
                    codes.extend(&point.codes);
                    new_cells.push((point.recipe, row, partner.map(|(_, cell)| cell)));
                };
                match point.reference.map(|step| &partners[step]) {
                    Some(partners) => partners
                        .of(rows.codes(row))
                        .iter()
                        .for_each(|&cell| add(Some((partners, cell)))),
                    None => add(None),
                }
            }
        }
        for (recipe, row, partner) in new_cells {
            self.graph.add_cell(recipe, rows.inputs(row).iter().copied().chain(partner));
        }
        self.inputs = inputs;
        Ok((columns, codes))
    }
}

fn output_kind(
    spec: &StepSpec,
    recipes: &[Recipe],
    inputs: &[&'static Kind],
) -> Result<&'static Kind> {
    let kind = |recipe: &Recipe| recipe.method.declaration.output.unwrap_or_else(|| inputs[0]);
    let first = kind(&recipes[0]);
    match recipes.iter().map(kind).find(|other| *other != first) {
        Some(other) => Err(spec.span.problem(message!("some methods of this step give {} and others {}", first.name, other.name; "split it"))),
        None => Ok(first),
    }
}
