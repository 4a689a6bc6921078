//! Turns a model into natural options and the rules over them.

use std::collections::BTreeSet;

use foldhash::HashMap;
use itertools::Itertools;
use knobwise_expr::{Column, Expr};
use serde::{Deserialize, Serialize};

use super::{FeatureModel, Group};
use crate::error::Result;
use crate::logic::{Builder, Circuit, Term, Wire};
use crate::one_hot::{Family, check_keep_binary};
use crate::option::{Literal, When, unused_name};
use crate::{ConfigOption, Error};

/// One thing that a valid configuration satisfies, and how to say it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Rule {
    pub wire: Wire,
    pub text: String,
}

pub(crate) struct Lowered {
    pub options: Vec<ConfigOption>,
    pub circuit: Circuit,
    /// Two for each node, then one for each group, then one for each constraint, then two for each `when`.
    pub rules: Vec<Rule>,
}

/// A group that is a numeric option by nature.
pub(crate) struct Hidden {
    group: usize,
    option: ConfigOption,
}

impl FeatureModel {
    pub(crate) fn hidden_options(&self, keep_binary: &[String]) -> Result<Vec<Hidden>> {
        let mut known: BTreeSet<&str> =
            (0..self.nodes.len()).map(|node| self.name_of(node)).collect();
        let mut taken: BTreeSet<String> = known.iter().map(|&name| name.into()).collect();
        let mut found = Vec::new();
        for (index, group) in
            self.groups.iter().enumerate().filter(|(_, group)| group.is_alternative())
        {
            let names: Vec<&str> =
                group.members.iter().map(|&member| self.name_of(member)).collect();
            let binary = group.members.iter().all(|&member| self.nodes[member].option.is_binary());
            if let Some(family) = Family::of(&names).filter(|_| binary) {
                known.insert(family.stem);
                if !family.is_exempt(group.parent.map(|parent| self.name_of(parent)), keep_binary) {
                    found.push((index, group, family));
                }
            }
        }
        check_keep_binary(keep_binary, &known)?;

        // A parent that stands for something more than this group stays an option of its own.
        let groups_under = found.iter().map(|(_, group, _)| group.parent).counts();
        let members: BTreeSet<usize> =
            found.iter().flat_map(|(_, group, _)| group.members.clone()).collect();
        let children = self.children();
        let is_own = |group: &Group, parent: usize| {
            let is_root = children[self.nodes.len()] == [parent];
            groups_under[&Some(parent)] == 1
                && !members.contains(&parent)
                && self.nodes[parent].option.is_binary()
                && (!is_root || children[parent].len() == group.members.len())
        };
        let can_be_off = self.can_be_off();
        let hidden = |(index, group, family): (usize, &Group, Family<'_>)| {
            let parent = group.parent.filter(|&parent| is_own(group, parent));
            let name = match parent {
                Some(parent) => self.name_of(parent).to_owned(),
                None => unused_name(family.stem, |name| taken.contains(name)),
            };
            taken.insert(name.clone());
            let can_be_off = group.parent.is_some_and(|parent| can_be_off[parent]);
            Hidden { group: index, option: family.into_option(name, parent.is_some(), can_be_off) }
        };
        Ok(found.into_iter().map(hidden).collect())
    }

    /// With nothing `hidden`, the options are the model's nodes.
    pub(crate) fn lower(&self, hidden: &[Hidden]) -> Result<Lowered> {
        let (options, terms) = self.natural_options(hidden);
        let mut builder = Builder::new(Circuit::default(), &options);
        let on = |term: &Term| match *term {
            Term::Switch(literal) => builder.literal(literal),
            Term::Option(index) => builder.literal(options[index].on(index)),
        };
        let on: Vec<Wire> = terms.iter().map(on).collect();
        let parent_on = |parent: Option<usize>| parent.map_or(Wire::TRUE, |parent| on[parent]);
        let condition = |parent: Option<usize>| {
            let parent = parent.filter(|&parent| on[parent] != Wire::TRUE);
            parent.map(|parent| format!(" when `{}` is", self.name_of(parent))).unwrap_or_default()
        };

        let mut rules = Vec::new();
        for (index, node) in self.nodes.iter().enumerate() {
            let (name, parent) = (&node.option.name, parent_on(node.parent));
            let wire = builder.implies(on[index], parent);
            rules.push(Rule {
                wire,
                text: format!("`{name}` can only be on{}", condition(node.parent)),
            });
            let needed = match node.option.inactive_level() {
                Some(level) => {
                    let is_active = builder.literal(!Literal::is(terms[index].option(), level));
                    builder.and([parent, is_active])
                }
                None => parent,
            };
            let wire = if node.mandatory { builder.implies(needed, on[index]) } else { Wire::TRUE };
            rules.push(Rule {
                wire,
                text: format!("`{name}` must be on{}", condition(node.parent)),
            });
        }
        let folded: BTreeSet<usize> = hidden.iter().map(|hidden| hidden.group).collect();
        for (index, group) in self.groups.iter().enumerate() {
            let members: Vec<Wire> = group.members.iter().map(|&member| on[member]).collect();
            let wire =
                match (folded.contains(&index), group.members.first().map(|&first| terms[first])) {
                    (true, Some(Term::Switch(Literal { position, .. }))) => {
                        builder.literal(options[position].on(position))
                    }
                    _ => builder.between(&members, group.min, group.max),
                };
            let wire = builder.implies(parent_on(group.parent), wire);
            rules.push(Rule { wire, text: self.describe(group) + &condition(group.parent) });
        }
        let (indexes, conditional) = (self.indexes(), self.conditional());
        let bound = |expr: &Expr| {
            expr.substitute(|name| {
                Expr::Name(Column { index: indexes[name.as_str()], name: name.clone() })
            })
        };
        for constraint in &self.constraints {
            let text = format!("the constraint `{}`", constraint.expr);
            let test = conditional.decided(&constraint.expr, true);
            let wire = test.and_then(|test| builder.test(&bound(&test), &terms));
            let wire = wire.map_err(|error| Error::at(constraint.line, error.message.at(&text)))?;
            rules.push(Rule { wire, text: text + " must hold" });
        }
        rules.extend(self.lower_clauses(&mut builder, &on));
        for (index, option) in options.iter().enumerate() {
            let (Some(When { test, .. }), name) = (&option.when, &option.name) else { continue };
            let holds = builder.test(&bound(test), &terms);
            let holds =
                holds.map_err(|error| error.message.at(format_args!("`when` of `{name}`")))?;
            let is_active = builder.literal(!Literal::is(index, 0));
            let wire = builder.implies(is_active, holds);
            rules.push(Rule { wire, text: format!("`{name}` must be empty unless `{test}`") });
            let wire = builder.implies(holds, is_active);
            rules.push(Rule { wire, text: format!("`{name}` must have a value when `{test}`") });
        }
        Ok(Lowered { circuit: builder.circuit, options, rules })
    }

    /// The natural options, and what each node has become.
    fn natural_options(&self, hidden: &[Hidden]) -> (Vec<ConfigOption>, Vec<Term>) {
        let mut folded_into = vec![None; self.nodes.len()];
        for (index, Hidden { group, option }) in hidden.iter().enumerate() {
            let group = &self.groups[*group];
            let parent =
                group.parent.filter(|_| option.one_hot.as_ref().is_some_and(|one| one.has_parent));
            group.members.iter().chain(&parent).for_each(|&node| folded_into[node] = Some(index));
        }
        let (mut options, mut terms) = (Vec::new(), Vec::new());
        let mut positions = vec![None; hidden.len()];
        let levels: HashMap<&str, u32> =
            hidden.iter().flat_map(|hidden| hidden.option.member_levels()).collect();
        for (node, folded_into) in self.nodes.iter().zip(folded_into) {
            let mut add = |option: &ConfigOption| {
                options.push(option.clone());
                options.len() - 1
            };
            terms.push(match folded_into {
                Some(index) => {
                    let option = &hidden[index].option;
                    let position = *positions[index].get_or_insert_with(|| add(option));
                    let level = levels.get(node.option.name.as_str()).copied();
                    Term::Switch(
                        level.map_or(option.on(position), |level| Literal::is(position, level)),
                    )
                }
                None if node.option.is_binary() => Term::Switch(Literal::is(add(&node.option), 1)),
                None => Term::Option(add(&node.option)),
            });
        }
        (options, terms)
    }

    fn describe(&self, group: &Group) -> String {
        let how_many = match (group.min, group.max) {
            (1, 1) => "exactly one".to_owned(),
            (1, max) if max == group.members.len() => "at least one".to_owned(),
            (min, max) => format!("{min} to {max}"),
        };
        let names =
            group.members.iter().map(|&member| format!("`{}`", self.name_of(member))).join(", ");
        format!("{how_many} of {names} must be on")
    }
}
