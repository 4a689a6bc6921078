//! Constraints that a format cannot state, rewritten as clauses over the levels of options.

use foldhash::HashSet;

use crate::FeatureModel;
use crate::error::Result;
use crate::logic::{Cnf, Wire};
use crate::option::unused_name;

/// A rule may take this many literals before helper options are the lesser evil.
pub const SPELLED_OUT: usize = 20_000;

pub struct Clauses {
    cnf: Cnf,
    /// The names of the helper options. Each follows from the other options.
    pub helpers: Vec<String>,
}

/// What a variable of a clause tests.
pub enum Atom<'a> {
    Level { node: usize, level: u32 },
    Helper(&'a str),
}

impl Clauses {
    /// The clauses of the groups and constraints with the given indexes.
    pub fn new(model: &FeatureModel, groups: &[usize], constraints: &[usize]) -> Result<Self> {
        let lowered = model.lower(&[])?;
        let (group_rules, constraint_rules) =
            lowered.rules[2 * model.nodes.len()..].split_at(model.groups.len());
        let rules = groups
            .iter()
            .map(|&at| &group_rules[at])
            .chain(constraints.iter().map(|&at| &constraint_rules[at]));
        let wires: Vec<Wire> = rules.map(|rule| rule.wire).collect();
        let mut cnf = Cnf::new(&lowered.options);
        cnf.require(&lowered.options, &lowered.circuit, &wires, SPELLED_OUT);
        // No format has an empty clause, so a contradiction is written as `helper` and its opposite.
        if cnf.clauses.iter().any(Vec::is_empty) {
            cnf.variables += 1;
            cnf.clauses.retain(|clause| !clause.is_empty());
            cnf.clauses.extend([vec![cnf.variables as i32], vec![-(cnf.variables as i32)]]);
        }
        let taken: HashSet<&str> = model.indexes().into_keys().collect();
        Ok(Self { helpers: helper_names(&cnf, |name| taken.contains(name)), cnf })
    }

    /// Each clause as its atoms, with whether each is negated.
    pub fn iter(&self) -> impl Iterator<Item = impl Iterator<Item = (Atom<'_>, bool)>> {
        let literal = |&literal: &i32| {
            let variable = literal.unsigned_abs() as usize - 1;
            let atom = match self.cnf.atoms.get(variable) {
                Some(&(node, level)) => Atom::Level { node: node as usize, level },
                None => Atom::Helper(&self.helpers[variable - self.cnf.atoms.len()]),
            };
            (atom, literal < 0)
        };
        self.cnf.clauses.iter().map(move |clause| clause.iter().map(literal))
    }
}

pub fn helper_names(cnf: &Cnf, taken: impl Fn(&str) -> bool) -> Vec<String> {
    let name = |number| unused_name(&format!("helper{number}"), &taken);
    (1..=cnf.variables - cnf.atoms.len()).map(name).collect()
}

pub fn helper_note(helpers: &[String]) -> Option<String> {
    let (first, count) = (helpers.first()?, helpers.len());
    Some(format!(
        "added {count} helper options, such as `{first}`, to keep the clauses short; each follows \
         from the others, so the count is the same"
    ))
}
