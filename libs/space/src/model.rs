//! A feature model as its file states it: a tree of options, groups and constraints.

mod clauses;
mod conditions;
mod lower;
mod ranges;

use foldhash::HashMap;
use knobwise_counting::Clauses;
use knobwise_expr::Expr;
use knobwise_wording::{message, suggestion};

pub(crate) use lower::{Lowered, Rule};

use crate::error::{Result, refuse};
use crate::{ConfigOption, Domain, Error, Range};

/// The most values that a model may give one option.
pub(crate) const MAX_VALUES: usize = 100_000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct FeatureModel {
    pub(crate) name: String,
    pub(crate) nodes: Vec<Node>,
    pub(crate) groups: Vec<Group>,
    pub(crate) constraints: Vec<Constraint>,
    /// Whether a comparison with an inactive option is undecided, rather than false as in tables.
    pub(crate) spares_inactive: bool,
    /// If its file is nothing but clauses, those, in place of constraints. A variable is a node.
    pub(crate) clauses: Option<Clauses>,
}

/// An option in the tree. It can only be on while its parent is.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Node {
    pub option: ConfigOption,
    /// None at the top, which is always on.
    pub parent: Option<usize>,
    /// On whenever its parent is. Never set for a member of a group.
    pub mandatory: bool,
    pub line: Option<usize>,
}

/// While `parent` is on, `min` to `max` of these children of it are.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Group {
    pub parent: Option<usize>,
    pub members: Vec<usize>,
    pub min: usize,
    /// At most the number of members, unless `min` is greater.
    pub max: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Constraint {
    pub expr: Expr,
    pub line: Option<usize>,
}

impl Group {
    pub fn is_alternative(&self) -> bool {
        (self.min, self.max) == (1, 1)
    }
}

impl FeatureModel {
    /// Adds an option and gives its index.
    pub(crate) fn add(
        &mut self,
        option: ConfigOption,
        parent: Option<usize>,
        mandatory: bool,
        line: impl Into<Option<usize>>,
    ) -> usize {
        self.nodes.push(Node { option, parent, mandatory, line: line.into() });
        self.nodes.len() - 1
    }

    /// Makes `members`, which are children of `parent`, a group.
    pub(crate) fn group(
        &mut self,
        parent: Option<usize>,
        members: Vec<usize>,
        min: usize,
        max: usize,
    ) {
        members.iter().for_each(|&member| self.nodes[member].mandatory = false);
        let max = max.min(members.len().max(min));
        self.groups.push(Group { parent, members, min, max });
    }

    pub(crate) fn constrain(&mut self, expr: Expr, line: impl Into<Option<usize>>) {
        self.constraints.push(Constraint { expr, line: line.into() });
    }

    pub(crate) fn name_of(&self, node: usize) -> &str {
        &self.nodes[node].option.name
    }

    pub(crate) fn indexes(&self) -> HashMap<&str, usize> {
        (0..self.nodes.len()).map(|node| (self.name_of(node), node)).collect()
    }

    /// The children of each node, and last those of the top.
    pub(crate) fn children(&self) -> Vec<Vec<usize>> {
        let mut children = vec![Vec::new(); self.nodes.len() + 1];
        for (index, node) in self.nodes.iter().enumerate() {
            children[node.parent.unwrap_or(self.nodes.len())].push(index);
        }
        children
    }

    /// The nodes below the top, each before its descendants.
    pub(crate) fn preorder(&self) -> Vec<usize> {
        let children = self.children();
        let mut order = Vec::with_capacity(self.nodes.len());
        let mut pending: Vec<usize> = children[self.nodes.len()].iter().rev().copied().collect();
        while let Some(node) = pending.pop() {
            order.push(node);
            pending.extend(children[node].iter().rev());
        }
        order
    }

    /// For each node, whether the tree alone lets it be off.
    pub(crate) fn can_be_off(&self) -> Vec<bool> {
        let mut can_be_off = vec![true; self.nodes.len()];
        for index in self.preorder() {
            let node = &self.nodes[index];
            can_be_off[index] = !node.mandatory
                || node.parent.is_some_and(|parent| {
                    can_be_off[parent] || self.nodes[parent].option.when.is_some()
                });
        }
        can_be_off
    }

    /// Checks the tree that a reader has built, and adds the levels for "off".
    pub(crate) fn finish_tree(&mut self) -> Result<()> {
        let mut seen = HashMap::default();
        for node in &self.nodes {
            let (name, levels) = (&node.option.name, node.option.levels() as usize);
            if name.trim().is_empty() {
                refuse!(node.line => "an option has no name"; "give it one");
            }
            if let Some(earlier) = seen.insert(name, node.line) {
                let place = earlier.map(|line| format!(" on line {line}")).unwrap_or_default();
                refuse!(node.line => "there is already an option `{name}`{place}"; "rename one");
            }
            if node.option.range().is_none() && !(1..=MAX_VALUES).contains(&levels) {
                refuse!(node.line => "`{name}` has {levels} values"; "give it 1 to {MAX_VALUES}");
            }
        }
        if self.nodes.is_empty() {
            refuse!("the model has no options");
        }
        let mut reached = vec![false; self.nodes.len()];
        self.preorder().into_iter().for_each(|node| reached[node] = true);
        if let Some(node) = reached.iter().position(|reached| !reached) {
            let name = self.name_of(node);
            refuse!(self.nodes[node].line => "the parents of `{name}` form a cycle"; "correct one of them");
        }
        let can_be_off = self.can_be_off();
        for (node, _) in self.nodes.iter_mut().zip(can_be_off).filter(|(_, can_be_off)| *can_be_off)
        {
            if node.option.when.is_some() && !node.option.is_switch() {
                refuse!(
                    node.line => "`{}` has a `when`, and can be switched off as well", node.option.name;
                    "make it a mandatory option of the model itself, and say in `when` when it has a value"
                );
            }
            if node.option.when.is_none() {
                node.option.add_off_level();
            }
        }
        Ok(())
    }

    /// Checks that constraints and conditions name only options, and settles what depends on them.
    pub(crate) fn checked(mut self) -> Result<Self> {
        let indexes = self.indexes();
        for Constraint { expr, line } in &self.constraints {
            if let Some(name) = expr.names().into_iter().find(|name| !indexes.contains_key(name)) {
                let unknown =
                    message!("the constraint `{expr}` names `{name}`, which is not an option");
                return Err(Error::at(*line, unknown.advise(self.suggestion(name))));
            }
        }
        self.check_conditions()?;
        self.settle_ranges();
        Ok(self)
    }

    pub(crate) fn suggestion(&self, name: &str) -> Option<String> {
        suggestion(name, self.nodes.iter().map(|node| &node.option.name))
    }
}

pub(crate) fn binary(name: &str) -> ConfigOption {
    ConfigOption::new(name, Domain::Binary)
}

/// The values from one end to the other in steps of `step`, if they are too many to list at once.
/// `exact` has the ends that are written as whole numbers, which a float may not hold.
pub(crate) fn wide_steps(
    ends: [f64; 2],
    exact: [Option<i128>; 2],
    step: f64,
    decimals: u32,
) -> Option<Range> {
    const MOST_LISTED: u32 = 1000;
    let [first, last] = [0, 1].map(|end| exact[end].unwrap_or(ends[end].floor() as i128));
    let are_whole =
        step == 1.0 && ends[0].fract() == 0.0 && ends.iter().all(|end| end.abs() < 1e38);
    Range::stepped(ends[0], ends[1], step, decimals)
        .or_else(|| Range::whole(first, last).filter(|_| are_whole))
        .filter(|range| range.levels() > MOST_LISTED)
}

/// The values from `first` up to `last`, each made from the one before by `step`.
pub(crate) fn stepped(
    name: &str,
    first: f64,
    last: f64,
    mut step: impl FnMut(f64) -> Option<f64>,
) -> Result<Vec<f64>> {
    let mut values = Vec::new();
    let mut value = first;
    while value <= last {
        values.push(value);
        if values.len() > MAX_VALUES {
            refuse!("`{name}` has more than {MAX_VALUES} values"; "take larger steps");
        }
        if value == last {
            break;
        }
        match step(value) {
            Some(next) if next > value => value = next,
            _ => refuse!("the step of `{name}` does not lead on from {value}"; "make it grow"),
        }
    }
    if values.is_empty() {
        refuse!("`{name}` runs from {first} down to {last}"; "put the smaller value first");
    }
    Ok(values)
}
