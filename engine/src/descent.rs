//! Which cells of a gather are copies of each other, and which computations they share.

mod copies;

use std::hash::Hash;
use std::sync::Mutex;

use foldhash::HashMap;
use knobwise_cache::{Digest, Key};
use serde::Serialize;

use crate::key::Fingerprint;
use crate::{Cell, CellId, Declaration, Evaluation, Graph, Kind, Recipe, Step, lock};

const SEED: &str = "seed";

/// The distinct computations behind a gather. It holds numbers in order of first appearance and
/// no digests, so as part of a key it changes only when the cells are related in another way.
#[derive(Default, Serialize)]
pub struct Descent {
    /// For each member of the gather, its position in `computations`.
    pub members: Vec<u32>,
    /// Inputs stand before those that read them.
    pub computations: Vec<Computation>,
    /// The stage of each step and the name of the kind that it gives, by [`Computation::step`].
    pub steps: Vec<(&'static str, &'static str)>,
    inputs: Vec<u32>,
}

/// Cells with one recipe and the same computations as inputs. A seed tells them apart unless every
/// seed gave the same result. Results that are equal otherwise are equal by chance.
#[derive(Clone, Copy, Serialize)]
pub struct Computation {
    pub step: u32,
    /// Equal for those that differ in their own seed alone.
    pub family: u32,
    /// Equal for those with one method and one seed, which read the same random numbers.
    pub stream: u32,
    /// Whether its method takes a seed.
    pub is_seeded: bool,
    /// Its part of [`Descent::inputs`].
    inputs: (u32, u32),
}

impl Descent {
    /// Those of the steps in its `from`. What a gather upstream read is not followed, unless it
    /// [`Declaration::passes_rows`].
    pub fn inputs(&self, computation: u32) -> &[u32] {
        let (start, end) = self.computations[computation as usize].inputs;
        &self.inputs[start as usize..end as usize]
    }

    fn of(graph: &Graph, gather: CellId, output: impl Fn(CellId) -> Option<Digest>) -> Self {
        let mut is_behind = vec![false; graph.step_of(gather).cells.start];
        graph.inputs(gather).for_each(|member| is_behind[member] = true);
        for cell in (0..is_behind.len()).rev() {
            let step = graph.step_of(cell);
            if is_behind[cell] && (!step.gathers || followed_inputs(step) > 0) {
                graph.inputs(cell).for_each(|input| is_behind[input] = true);
            }
        }
        let recipes = graph.recipe(gather).method.declaration.reads_descent.unwrap_or_default();
        let mut tracer = Tracer { of_cell: vec![0; is_behind.len()], ..Tracer::default() };
        for step in &graph.steps()[..graph.step_index(gather)] {
            let cells: Vec<_> = step.cells.clone().filter(|&cell| is_behind[cell]).collect();
            if !cells.is_empty() {
                let input = step.from.first().map(|&input| graph.steps()[input].kind);
                let reads_recipe = !step.gathers && input.is_some_and(|it| recipes.contains(&it));
                let firsts = tracer.first_inputs(graph, &cells, reads_recipe, &output);
                tracer.add(graph, step, &cells, &firsts, &output);
            }
        }
        let members = graph.inputs(gather).map(|member| tracer.of_cell[member]).collect();
        Self { members, ..tracer.descent }
    }
}

/// What is numbered on the way to a computation.
#[derive(PartialEq, Eq, Hash)]
enum Link {
    Gather(u32),
    Settings(u32),
    Input { of: u32, input: u32 },
}

/// A method, and its arguments other than the seed with the content of their files.
type Settings<'a> = (&'a str, Option<&'a str>, Vec<(&'a serde_json::Value, Vec<Digest>)>);

#[derive(Default)]
struct Tracer<'a> {
    descent: Descent,
    of_cell: Vec<u32>,
    settings: HashMap<Settings<'a>, u32>,
    families: HashMap<Link, u32>,
    streams: HashMap<(Option<&'a str>, Option<u64>), u32>,
    computations: HashMap<(u32, Option<u64>), u32>,
}

impl<'a> Tracer<'a> {
    /// The computation of each cell's first input. A recipe holds its seed whether or not that has
    /// an effect, which only its readers show: if they all agree, the first seed stands for all.
    fn first_inputs(
        &self,
        graph: &Graph,
        cells: &[CellId],
        reads_recipe: bool,
        output: impl Fn(CellId) -> Option<Digest>,
    ) -> Vec<u32> {
        let first = |&cell: &CellId| graph.inputs(cell).next().map_or(0, |it| self.of_cell[it]);
        let firsts: Vec<u32> = cells.iter().map(first).collect();
        if !reads_recipe {
            return firsts;
        }
        let family = |cell, first: u32| {
            (graph.recipe(cell).digest, self.descent.computations[first as usize].family)
        };
        let mut results = HashMap::default();
        for (&cell, &first) in cells.iter().zip(&firsts) {
            let own = output(cell);
            let (result, input) = results.entry(family(cell, first)).or_insert((own, Some(first)));
            *input = input.filter(|_| *result == own);
        }
        let input = |(&cell, first)| results[&family(cell, first)].1.unwrap_or(first);
        cells.iter().zip(firsts).map(input).collect()
    }

    fn add(
        &mut self,
        graph: &Graph,
        step: &'a Step,
        cells: &[CellId],
        first_inputs: &[u32],
        output: impl Fn(CellId) -> Option<Digest>,
    ) {
        let mut recipes = vec![None; step.recipes.len()];
        // For each seeded family, one result, and whether another differs from it.
        let mut results = HashMap::default();
        let mut place = |cell: CellId, first_input: u32| {
            if step.gathers {
                return (number(&mut self.families, Link::Gather(cell as u32)), None);
            }
            let index = graph.recipe_index(cell);
            let (mut family, seed) =
                *recipes[index].get_or_insert_with(|| self.split(&step.recipes[index]));
            for (position, input) in graph.inputs(cell).enumerate() {
                let input = if position == 0 { first_input } else { self.of_cell[input] };
                family = number(&mut self.families, Link::Input { of: family, input });
            }
            if seed.is_some() {
                let own = output(cell);
                let (first, varies) = results.entry(family).or_insert((own, false));
                *varies |= *first != own;
            }
            (family, seed)
        };
        let placed: Vec<(u32, Option<u64>)> =
            cells.iter().zip(first_inputs).map(|(&cell, &first)| place(cell, first)).collect();

        let Descent { computations, steps, inputs, .. } = &mut self.descent;
        let followed = followed_inputs(step);
        for (&cell, (family, seed)) in cells.iter().zip(placed) {
            let id = number(&mut self.computations, (family, seed.filter(|_| results[&family].1)));
            self.of_cell[cell] = id;
            if id as usize == computations.len() {
                let start = inputs.len() as u32;
                inputs.extend(graph.inputs(cell).take(followed).map(|input| self.of_cell[input]));
                let method =
                    step.recipes[graph.recipe_index(cell)].method.declaration.method_name();
                computations.push(Computation {
                    step: steps.len() as u32,
                    family,
                    stream: number(&mut self.streams, (method, seed)),
                    is_seeded: seed.is_some(),
                    inputs: (start, inputs.len() as u32),
                });
            }
        }
        steps.push((step.stage, step.kind.name));
    }

    /// The family of the recipe without inputs, and its seed.
    fn split(&mut self, recipe: &'a Recipe) -> (u32, Option<u64>) {
        let arguments = recipe.arguments.arguments().iter().filter(|each| each.name != SEED);
        let arguments = arguments
            .map(|each| (&each.value, each.files.iter().map(|file| file.digest).collect()));
        let declaration = &recipe.method.declaration;
        let settings = (declaration.stage, declaration.method_name(), arguments.collect());
        let link = Link::Settings(number(&mut self.settings, settings));
        let seed = recipe.arguments.find(SEED).and_then(|seed| seed.value.as_u64());
        (number(&mut self.families, link), seed)
    }
}

/// How many inputs of its cells belong to their descent.
fn followed_inputs(step: &Step) -> usize {
    match step.gathers {
        true if step.recipes[0].method.declaration.passes_rows => usize::MAX,
        true => 0,
        false => step.from.len(),
    }
}

/// Numbers values from 0 as they first appear.
fn number<T: Hash + Eq>(known: &mut HashMap<T, u32>, value: T) -> u32 {
    let next = known.len() as u32;
    *known.entry(value).or_insert(next)
}

impl Declaration {
    /// For a gather that asks for [`Cell::descent`], which then enters its key. Results of the
    /// kinds `recipes` say how to compute something, and so differ wherever their seeds do.
    pub fn reads_descent(self, recipes: &'static [&'static Kind]) -> Self {
        Self { reads_descent: Some(recipes), ..self }
    }
}

/// The members of a gather, and the names of the kinds that it takes for recipes.
type Reading = (Vec<CellId>, Vec<&'static str>);

/// A study's gathers mostly read the same cells, whose descent is then traced once.
#[derive(Default)]
pub(crate) struct KnownDescents(Mutex<HashMap<Reading, Key>>);

impl Evaluation<'_> {
    /// The part of a cell's key that covers its descent, if it reads that.
    pub(crate) fn descent_key(&self, cell: CellId) -> Option<Key> {
        let recipes = self.graph.recipe(cell).method.declaration.reads_descent?;
        let read = (self.graph.inputs(cell).collect(), recipes.iter().map(|it| it.name).collect());
        let known = lock(&self.descents.0).get(&read).copied();
        known.or_else(|| {
            let descent = Descent::of(self.graph, cell, |cell| self.output(cell));
            let key = Fingerprint::new("descent").add(&descent).finish();
            lock(&self.descents.0).insert(read, key);
            Some(key)
        })
    }
}

impl Cell<'_> {
    /// # Panics
    /// Unless the method declares [`Declaration::reads_descent`].
    pub fn descent(&self) -> Descent {
        let graph = self.evaluation.graph;
        let declaration = &graph.recipe(self.id).method.declaration;
        assert!(declaration.reads_descent.is_some(), "the descent is not in this key");
        Descent::of(graph, self.id, |cell| self.evaluation.output(cell))
    }
}
