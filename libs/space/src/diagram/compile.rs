//! Compiles the rules of a space into a binary decision diagram, and that into layers.
//!
//! An option takes as many variables as its level has bits. Limits count nodes and never time,
//! so whether a model compiles does not depend on the machine.

mod attempt;

use std::ops::Range;

use foldhash::HashMap;
use knobwise_counting::TooHard;
use num_bigint::BigUint;

use super::bdd::{Bdd, FALSE, Maker, Pointer};
use super::{Diagram, Edge, Layer, order};
use crate::ConfigOption;
use crate::logic::{Builder, Circuit, Wire};
use attempt::Attempt;

/// Up to this size the model's own order is kept, so that ties fall to earlier options.
const SMALL: usize = 5_000;
/// The sizes at which each good order is tried in turn.
const ATTEMPTS: [usize; 2] = [100_000, 2_000_000];
/// Joining even the simplest rules takes some steps for each, which come on top of the limit.
const STEPS_PER_PART: u64 = 40;
const PROJECTION_STEPS: u64 = 50_000_000;
const PROJECTION_NODES: usize = 10_000_000;
const MAX_EDGES: usize = 30_000_000;
const MAX_VARIABLES: usize = u16::MAX as usize - 2;

pub struct BitDiagram {
    bdd: Bdd,
    /// The options from the top down.
    order: Vec<u32>,
    /// Each option's variables, the highest bit first.
    variables: Vec<Range<u32>>,
}

impl BitDiagram {
    /// The conjunction of `rules`. `fixed_levels` is costly, and only a large model needs it.
    pub fn new(
        options: &[ConfigOption],
        circuit: &Circuit,
        rules: Vec<Wire>,
        tree_order: &[u32],
        steps: u64,
        fixed_levels: impl FnOnce() -> Option<Vec<Option<u32>>>,
    ) -> Result<Self, TooHard> {
        if options.iter().map(bits).sum::<usize>() > MAX_VARIABLES {
            return Err(TooHard::Memory);
        }
        let parts = circuit.conjuncts(rules);
        let (unknown, own_order) = (vec![None; options.len()], (0..options.len() as u32).collect());
        let steps = steps + STEPS_PER_PART * parts.len() as u64;
        let mut maker = Maker::new(steps);
        if let Some(small) =
            Attempt::run(options, circuit, &parts, &unknown, own_order, SMALL, &mut maker)
        {
            return Ok(small);
        }
        // Options that have only one valid level would tie unrelated rules together.
        let fixed = fixed_levels().ok_or(TooHard::Memory)?;
        let mut builder = Builder::new(Circuit::default(), options);
        let parts = builder.copy_with(circuit, &parts, &fixed);
        let circuit = builder.circuit;
        let parts = circuit.conjuncts(parts);
        let supports: Vec<Vec<u32>> = parts.iter().map(|&part| circuit.support([part])).collect();
        let orders = order::candidates(tree_order, supports);
        let compiled = itertools::iproduct!(ATTEMPTS, &orders).find_map(|(limit, order)| {
            Attempt::run(options, &circuit, &parts, &fixed, order.clone(), limit, &mut maker)
        });
        compiled.ok_or(if maker.steps_left == 0 { TooHard::Steps } else { TooHard::Memory })
    }

    pub fn count(&self) -> BigUint {
        self.bdd.count(self.variables.iter().map(|own| own.len() as u32).sum())
    }

    /// The diagram of the valid combinations of the ascending `kept` options.
    pub fn diagram(&self, options: &[ConfigOption], kept: &[u32]) -> Option<Diagram> {
        let mut dropped = vec![true; self.variables.iter().map(Range::len).sum()];
        for variable in kept.iter().flat_map(|&option| self.variables[option as usize].clone()) {
            dropped[variable as usize] = false;
        }
        let projected = match dropped.contains(&true) {
            true => {
                Some(Maker::new(PROJECTION_STEPS).project(&self.bdd, &dropped, PROJECTION_NODES)?)
            }
            false => None,
        };
        let bdd = projected.as_ref().unwrap_or(&self.bdd);

        let (mut layers, mut size) = (Vec::new(), 0);
        let mut nodes = vec![bdd.root()];
        for option in &self.order {
            let Ok(position) = kept.binary_search(option) else { continue };
            let mut layer = Layer::new(position);
            let mut numbers: HashMap<Pointer, u32> = HashMap::default();
            for node in std::mem::take(&mut nodes) {
                for level in 0..options[*option as usize].levels() {
                    let next = assignment(&self.variables[*option as usize], level).fold(
                        node,
                        |at, (variable, bit)| match bdd.node(at) {
                            node if node.variable == variable => node.children[usize::from(bit)],
                            _ => at,
                        },
                    );
                    if next != FALSE {
                        let child = *numbers.entry(next).or_insert_with(|| {
                            nodes.push(next);
                            nodes.len() as u32 - 1
                        });
                        layer.edges.push(Edge { level, child });
                    }
                }
                layer.end_node();
                if size + layer.edges.len() > MAX_EDGES {
                    return None;
                }
            }
            size += layer.edges.len();
            layers.push(layer);
        }
        Some(Diagram::new(layers))
    }
}

fn bits(option: &ConfigOption) -> usize {
    option.levels().next_power_of_two().ilog2() as usize
}

fn assignment(variables: &Range<u32>, level: u32) -> impl DoubleEndedIterator<Item = (u32, bool)> {
    let end = variables.end;
    variables.clone().map(move |index| (index, level >> (end - 1 - index) & 1 == 1))
}
