//! Compiles the rules of a space into a binary decision diagram, and that into layers.
//!
//! An option takes as many variables as its level has bits. Limits count nodes and never time,
//! so whether a model compiles does not depend on the machine.

use std::ops::Range;

use biodivine_lib_bdd::{
    Bdd, BddPartialValuation, BddPointer, BddVariable, BddVariableSet, op_function,
};
use foldhash::HashMap;
use num_bigint::BigUint;

use super::{Diagram, Edge, Layer, order};
use crate::ConfigOption;
use crate::logic::{Builder, Circuit, Gate, Wire};

/// Up to this size the model's own order is kept, so that ties fall to earlier options.
const SMALL: usize = 5_000;
/// The sizes at which each good order is tried in turn.
const ATTEMPTS: [usize; 2] = [100_000, 2_000_000];
/// An attempt gives up once it has built this many times its size limit in all.
const EFFORT: usize = 12;
const MAX_EDGES: usize = 30_000_000;
const MAX_VARIABLES: usize = u16::MAX as usize - 2;

pub struct Compiled {
    bdd: Bdd,
    /// The options from the top down.
    order: Vec<u32>,
    /// Each option's variables, the highest bit first.
    variables: Vec<Range<usize>>,
}

impl Compiled {
    /// The conjunction of `rules`. `fixed_levels` is costly, and only a large model needs it.
    pub fn new(
        options: &[ConfigOption],
        circuit: &Circuit,
        rules: Vec<Wire>,
        tree_order: &[u32],
        fixed_levels: impl FnOnce() -> Option<Vec<Option<u32>>>,
    ) -> Option<Self> {
        if options.iter().map(bits).sum::<usize>() > MAX_VARIABLES {
            return None;
        }
        let parts = circuit.conjuncts(rules);
        let (unknown, own_order) = (vec![None; options.len()], (0..options.len() as u32).collect());
        if let Some(small) = Attempt::run(options, circuit, &parts, &unknown, own_order, SMALL) {
            return Some(small);
        }
        // Options that have only one valid level would tie unrelated rules together.
        let fixed = fixed_levels()?;
        let mut builder = Builder::new(Circuit::default(), options);
        let parts = builder.copy_with(circuit, &parts, &fixed);
        let circuit = builder.circuit;
        let parts = circuit.conjuncts(parts);
        let supports: Vec<Vec<u32>> = parts.iter().map(|&part| circuit.support([part])).collect();
        let orders = order::candidates(tree_order, supports);
        itertools::iproduct!(ATTEMPTS, &orders).find_map(|(limit, order)| {
            Attempt::run(options, &circuit, &parts, &fixed, order.clone(), limit)
        })
    }

    pub fn count(&self) -> BigUint {
        self.bdd.exact_cardinality()
    }

    /// The diagram of the valid combinations of the ascending `kept` options.
    pub fn diagram(&self, options: &[ConfigOption], kept: &[u32]) -> Option<Diagram> {
        let dropped = self.order.iter().filter(|option| kept.binary_search(option).is_err());
        let dropped: Vec<BddVariable> = dropped
            .flat_map(|&option| self.variables[option as usize].clone())
            .map(BddVariable::from_index)
            .collect();
        let projected = (!dropped.is_empty()).then(|| self.bdd.exists(&dropped));
        let bdd = projected.as_ref().unwrap_or(&self.bdd);

        let (mut layers, mut size) = (Vec::new(), 0);
        let mut nodes = vec![bdd.root_pointer()];
        for option in &self.order {
            let Ok(position) = kept.binary_search(option) else { continue };
            let mut layer = Layer::new(position);
            let mut numbers: HashMap<BddPointer, u32> = HashMap::default();
            for node in std::mem::take(&mut nodes) {
                for level in 0..options[*option as usize].levels() {
                    let next = assignment(&self.variables[*option as usize], level).fold(
                        node,
                        |at, (variable, bit)| match (bdd.var_of(at) == variable, bit) {
                            (false, _) => at,
                            (true, false) => bdd.low_link_of(at),
                            (true, true) => bdd.high_link_of(at),
                        },
                    );
                    if !next.is_zero() {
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

fn assignment(variables: &Range<usize>, level: u32) -> impl Iterator<Item = (BddVariable, bool)> {
    let end = variables.end;
    variables
        .clone()
        .map(move |index| (BddVariable::from_index(index), level >> (end - 1 - index) & 1 == 1))
}

/// One try, with one order of the options.
struct Attempt {
    set: BddVariableSet,
    variables: Vec<Range<usize>>,
    limit: usize,
    effort_left: usize,
}

impl Attempt {
    fn run(
        options: &[ConfigOption],
        circuit: &Circuit,
        parts: &[Wire],
        fixed: &[Option<u32>],
        order: Vec<u32>,
        limit: usize,
    ) -> Option<Compiled> {
        let mut variables = vec![0..0; options.len()];
        let mut used = 0;
        for &option in &order {
            let start = used;
            used += bits(&options[option as usize]);
            variables[option as usize] = start..used;
        }
        // Every diagram has about a node for each variable, however simple the rules are.
        let limit = limit + 2 * used;
        let effort_left = EFFORT * limit + 50 * circuit.gates.len();
        let mut attempt =
            Self { set: BddVariableSet::new_anonymous(used as u16), variables, limit, effort_left };
        let mut rules = Vec::new();
        for (index, option) in options.iter().enumerate() {
            rules.push(match fixed[index] {
                Some(level) => attempt.is(index, level),
                None => attempt.below(index, option.levels()),
            });
        }
        for &part in parts {
            rules.push(attempt.wire(circuit, part)?);
        }
        Some(Compiled { bdd: attempt.conjoin(rules)?, order, variables: attempt.variables })
    }

    fn is(&self, option: usize, level: u32) -> Bdd {
        let bits: Vec<_> = assignment(&self.variables[option], level).collect();
        match bits[..] {
            [(variable, bit)] => self.set.mk_literal(variable, bit),
            _ => self.set.mk_conjunctive_clause(&BddPartialValuation::from_values(&bits)),
        }
    }

    /// That the option's bits spell a number below `levels`.
    fn below(&self, option: usize, levels: u32) -> Bdd {
        let highest: Vec<_> = assignment(&self.variables[option], levels - 1).collect();
        highest.into_iter().rev().fold(self.set.mk_true(), |rest, (variable, bit)| {
            let clear = self.set.mk_not_var(variable);
            if bit { clear.or(&rest) } else { clear.and(&rest) }
        })
    }

    fn wire(&mut self, circuit: &Circuit, wire: Wire) -> Option<Bdd> {
        let mut built: HashMap<usize, Bdd> = HashMap::default();
        let read = |built: &HashMap<usize, Bdd>, wire: Wire| {
            if wire.is_inverted() { built[&wire.gate()].not() } else { built[&wire.gate()].clone() }
        };
        for gate in circuit.cone([wire]) {
            let bdd = match &circuit.gates[gate] {
                Gate::AtLeast { .. } | Gate::Test { .. } => unreachable!("ranges are listed first"),
                &Gate::Is { option, level } => self.is(option as usize, level),
                Gate::And(inputs) => {
                    self.conjoin(inputs.iter().map(|&input| read(&built, input)).collect())?
                }
            };
            built.insert(gate, bdd);
        }
        Some(read(&built, wire))
    }

    /// Joins neighbours in the order first, so that large diagrams meet only a few times.
    fn conjoin(&mut self, mut parts: Vec<Bdd>) -> Option<Bdd> {
        parts.retain(|part| !part.is_true());
        parts.sort_by_key(|part| part.var_of(part.root_pointer()));
        while parts.len() > 1 {
            let mut joined = Vec::with_capacity(parts.len().div_ceil(2));
            let mut rest = parts.into_iter();
            while let Some(left) = rest.next() {
                joined.push(match rest.next() {
                    Some(right) => self.and(&left, &right)?,
                    None => left,
                });
            }
            parts = joined;
        }
        Some(parts.pop().unwrap_or_else(|| self.set.mk_true()))
    }

    fn and(&mut self, left: &Bdd, right: &Bdd) -> Option<Bdd> {
        let result = Bdd::binary_op_with_limit(self.limit, left, right, op_function::and)?;
        self.effort_left = self.effort_left.checked_sub(result.size())?;
        Some(result)
    }
}
