//! Clauses that have exactly one solution for each valid configuration.

use foldhash::HashMap;
use itertools::Itertools;

use super::{Builder, Circuit, Gate, Wire};
use crate::ConfigOption;
use crate::option::Literal;

/// Variables count from 1, and a negative number is a negated variable.
pub type Clause = Vec<i32>;

pub struct Cnf {
    pub clauses: Vec<Clause>,
    /// The option and level that each of the first variables tests. The others are helpers.
    pub atoms: Vec<(u32, u32)>,
    pub variables: usize,
    /// For each helper, the literals whose conjunction it equals.
    pub definitions: Vec<Clause>,
    first_variable: Vec<i32>,
    binary: Vec<bool>,
    /// The helper variable that equals a gate.
    helpers: HashMap<usize, i32>,
}

impl Cnf {
    /// Variables for every level of every option, and no clauses.
    pub fn new(options: &[ConfigOption]) -> Self {
        let (mut atoms, mut first_variable) = (Vec::new(), Vec::new());
        for (index, option) in (0..).zip(options) {
            first_variable.push(atoms.len() as i32 + 1);
            let first_level = u32::from(option.is_binary());
            atoms.extend((first_level..option.levels()).map(|level| (index, level)));
        }
        let binary = options.iter().map(ConfigOption::is_binary).collect();
        let (variables, (clauses, definitions, helpers)) = (atoms.len(), Default::default());
        Self { clauses, atoms, variables, definitions, first_variable, binary, helpers }
    }

    /// All of `wires`, and that each option has exactly one level. See [`Self::require`].
    pub fn of(
        options: &[ConfigOption],
        circuit: &Circuit,
        wires: &[Wire],
        spelled_out: usize,
    ) -> Self {
        let mut cnf = Self::new(options);
        cnf.require(options, circuit, wires, spelled_out);
        if options.iter().all(ConfigOption::is_binary) {
            return cnf;
        }
        let (mut builder, mut wires) = (Builder::new(circuit.clone(), options), Vec::new());
        for (index, option) in options.iter().enumerate().filter(|(_, option)| !option.is_binary())
        {
            let levels =
                (0..option.levels()).map(|level| builder.literal(Literal::is(index, level)));
            let levels: Vec<Wire> = levels.collect();
            wires.push(builder.between(&levels, 1, 1));
        }
        cnf.require(options, &builder.circuit, &wires, spelled_out);
        cnf
    }

    /// Adds `wires`. One that takes over `spelled_out` literals gets helper variables instead.
    pub fn require(
        &mut self,
        options: &[ConfigOption],
        circuit: &Circuit,
        wires: &[Wire],
        spelled_out: usize,
    ) {
        for &wire in wires {
            if let Some(clause) = self.as_clause(circuit, wire) {
                self.clauses.push(clause);
                continue;
            }
            let by_cases = || {
                self.by_cases(options, circuit, wire).filter(|clauses| size(clauses) <= spelled_out)
            };
            match self.spell_out(circuit, wire, spelled_out).or_else(by_cases) {
                Some(clauses) => self.clauses.extend(clauses),
                None => {
                    let variable = self.define(circuit, wire);
                    self.clauses.push(vec![variable]);
                }
            }
        }
    }

    pub fn variable(&self, option: usize, level: u32) -> i32 {
        match (self.binary[option], level) {
            (true, 0) => -self.first_variable[option],
            (true, _) => self.first_variable[option],
            (false, _) => self.first_variable[option] + level as i32,
        }
    }

    /// A shorter way to [`Self::spell_out`] the most common kind of rule.
    fn as_clause(&self, circuit: &Circuit, wire: Wire) -> Option<Clause> {
        let (true, Gate::And(inputs)) = (wire.is_inverted(), &circuit.gates[wire.gate()]) else {
            return None;
        };
        let literal = |&input: &Wire| match circuit.gates[input.gate()] {
            Gate::Is { option, level } => {
                Some(signed(self.variable(option as usize, level), !input))
            }
            _ => None,
        };
        either([&inputs.iter().map(literal).collect::<Option<_>>()?])
    }

    /// The clauses of `wire` by the distributive law, unless they grow past `limit` literals.
    fn spell_out(&self, circuit: &Circuit, wire: Wire, limit: usize) -> Option<Vec<Clause>> {
        let mut done: HashMap<Wire, Vec<Clause>> = HashMap::default();
        let mut pending = vec![wire];
        while let Some(&next) = pending.last() {
            let clauses = match &circuit.gates[next.gate()] {
                Gate::AtLeast { .. } | Gate::Test { .. } => unreachable!("ranges are listed first"),
                &Gate::Is { option, level } => {
                    vec![vec![signed(self.variable(option as usize, level), next)]]
                }
                Gate::And(inputs) => {
                    let inputs = inputs.iter().map(|input| input.inverted_if(next.is_inverted()));
                    let before = pending.len();
                    pending.extend(inputs.clone().filter(|input| !done.contains_key(input)));
                    if pending.len() > before {
                        continue;
                    }
                    // A single clause is never worth a helper, however long it is.
                    let limit = limit.max(inputs.len());
                    let parts = inputs.map(|input| &done[&input][..]);
                    match next.is_inverted() {
                        true => distribute(parts, limit)?,
                        false => Some(parts.flatten().cloned().collect_vec())
                            .filter(|all| size(all) <= limit)?,
                    }
                }
            };
            done.insert(next, clauses);
            pending.pop();
        }
        done.remove(&wire)
    }

    /// A clause against each way to make `wire` false, if its options have few combinations.
    fn by_cases(
        &self,
        options: &[ConfigOption],
        circuit: &Circuit,
        wire: Wire,
    ) -> Option<Vec<Clause>> {
        const MAX_CASES: u32 = 1024;
        let mut support =
            circuit.support([wire]).into_iter().map(|option| options[option as usize].levels());
        support.try_fold(1, u32::checked_mul).filter(|&cases| cases <= MAX_CASES)?;
        let (mut clauses, mut fixed) = (Vec::new(), vec![None; options.len()]);
        let mut copy = |from: &Circuit, wire, choice: Option<(usize, u32)>| {
            let mut builder = Builder::new(Circuit::default(), options);
            choice.into_iter().for_each(|(option, level)| fixed[option] = Some(level));
            let wire = builder.copy_with(from, &[wire], &fixed)[0];
            choice.into_iter().for_each(|(option, _)| fixed[option] = None);
            (builder.circuit, wire)
        };
        let mut pending = vec![(copy(circuit, wire, None), Clause::new())];
        while let Some(((circuit, wire), clause)) = pending.pop() {
            let Some(option) = circuit.support([wire]).first().map(|&option| option as usize)
            else {
                clauses.extend((wire == Wire::FALSE).then_some(clause));
                continue;
            };
            for level in (0..options[option].levels()).rev() {
                let longer = [&clause[..], &[-self.variable(option, level)]].concat();
                pending.push((copy(&circuit, wire, Some((option, level))), longer));
            }
        }
        Some(clauses)
    }

    /// A variable that equals `wire`. Helpers are defined both ways, which keeps the count.
    fn define(&mut self, circuit: &Circuit, wire: Wire) -> i32 {
        for gate in circuit.cone([wire]) {
            if let (Gate::And(inputs), false) =
                (&circuit.gates[gate], self.helpers.contains_key(&gate))
            {
                self.variables += 1;
                let helper = self.variables as i32;
                let inputs: Clause =
                    inputs.iter().map(|&input| self.defined(circuit, input)).collect();
                self.clauses.extend(inputs.iter().map(|&input| vec![-helper, input]));
                self.clauses.push(inputs.iter().map(|input| -input).chain([helper]).collect());
                self.helpers.insert(gate, helper);
                self.definitions.push(inputs);
            }
        }
        self.defined(circuit, wire)
    }

    fn defined(&self, circuit: &Circuit, wire: Wire) -> i32 {
        match circuit.gates[wire.gate()] {
            Gate::Is { option, level } => signed(self.variable(option as usize, level), wire),
            Gate::AtLeast { .. } | Gate::Test { .. } => unreachable!("ranges are listed first"),
            Gate::And(_) => signed(self.helpers[&wire.gate()], wire),
        }
    }
}

fn signed(variable: i32, wire: Wire) -> i32 {
    if wire.is_inverted() { -variable } else { variable }
}

fn size(clauses: &[Clause]) -> usize {
    clauses.iter().map(Vec::len).sum()
}

/// The clauses that say that one of `parts` holds, unless they have over `limit` literals.
fn distribute<'a>(parts: impl Iterator<Item = &'a [Clause]>, limit: usize) -> Option<Vec<Clause>> {
    let (single, multiple): (Vec<_>, Vec<_>) = parts.partition(|part| part.len() == 1);
    let mut clauses = Vec::from_iter(either(single.iter().map(|part| &part[0])));
    for part in multiple {
        if size(&clauses) * part.len() + size(part) * clauses.len() > limit {
            return None;
        }
        clauses =
            itertools::iproduct!(&clauses, part).filter_map(|(a, b)| either([a, b])).collect();
    }
    (size(&clauses) <= limit).then_some(clauses)
}

/// The disjunction of clauses, unless it always holds.
fn either<'a>(clauses: impl IntoIterator<Item = &'a Clause>) -> Option<Clause> {
    let mut literals: Clause = clauses.into_iter().flatten().copied().collect();
    literals.sort_unstable_by_key(|&literal| (literal.abs(), literal));
    literals.dedup();
    literals.windows(2).all(|pair| pair[0] != -pair[1]).then_some(literals)
}
