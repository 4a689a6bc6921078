//! DIMACS CNF. A comment `c 3 name` names a variable; one without a name is called `x3`.

use std::collections::BTreeMap;

use foldhash::HashSet;
use itertools::Itertools;
use knobwise_counting::Clauses;

use super::Written;
use super::clauses::{SPELLED_OUT, helper_names, helper_note};
use crate::FeatureModel;
use crate::error::{Result, refuse};
use crate::logic::{Cnf, Wire};
use crate::model::binary;
use crate::option::unused_name;

const MAX_VARIABLES: usize = 1_000_000;

pub fn read(text: &str) -> Result<FeatureModel> {
    let mut header = None;
    let (mut before, mut after) = (Vec::new(), Vec::new());
    // Each clause's line, and where it starts among the numbers.
    let (mut clauses, mut numbers) = (Vec::new(), Vec::new());
    let (mut open, mut words) = (false, Vec::new());
    // Some collections end a file with `%` and a stray 0.
    for (number, line) in (1..).zip(text.lines().map(str::trim).take_while(|&line| line != "%")) {
        words.clear();
        words.extend(line.split_whitespace());
        let literals = match (&words[..], header) {
            (["c", "p", "show", ..] | ["c", "ind", .., "0"], _) => {
                refuse!(
                    number => "a projection (`c p show` or `c ind`) is not supported";
                    "remove it to count all variables"
                )
            }
            _ if let Some(comment) = line.strip_prefix('c') => {
                let comments = if clauses.is_empty() { &mut before } else { &mut after };
                comments.extend(Naming::of(comment, number));
                continue;
            }
            (["p", "cnf", variables, clauses, rest @ ..], None)
                if let (Ok(variables @ 1..=MAX_VARIABLES), Ok(clauses)) =
                    (variables.parse(), clauses.parse::<usize>()) =>
            {
                header = Some((variables, clauses, number));
                rest
            }
            (["p", ..], _) => {
                refuse!(
                    number => "found `{line}`";
                    "write one line `p cnf VARIABLES CLAUSES`, with 1 to {MAX_VARIABLES} variables"
                )
            }
            (all, _) => all,
        };
        for word in literals {
            let Ok(literal) = word.parse::<i64>() else {
                refuse!(
                    number => "found `{word}` in a clause";
                    "write whole numbers that end in 0, and start a comment with `c`"
                );
            };
            if !std::mem::replace(&mut open, literal != 0) {
                clauses.push((number, numbers.len()));
            }
            numbers.extend(open.then_some(literal));
        }
    }
    let Some((variables, promised, line)) = header else {
        refuse!("there is no line `p cnf`"; "add it")
    };
    if clauses.len() != promised {
        refuse!(
            line => "the header promises {promised} clauses, but there are {}", clauses.len();
            "complete the file or correct the header"
        );
    }
    // The last 0 may be left out, but a file that also lacks its last line break was cut short.
    if let Some((line, _)) = clauses.last().filter(|_| open && !text.ends_with('\n')) {
        refuse!(*line => "the last clause does not end in 0"; "complete the file");
    }

    let mut model = FeatureModel::default();
    // Comments among the clauses are prose, unless they alone name the variables, and name them all.
    let names = match (chosen(&before, variables), chosen(&after, variables)) {
        (early, late) if early.is_empty() && late.len() == variables => late,
        (early, _) => early,
    };
    let taken: HashSet<&str> = names.values().map(|naming| naming.name).collect();
    for variable in 1..=variables {
        let unnamed = || (unused_name(&format!("x{variable}"), |name| taken.contains(name)), line);
        let (name, line) =
            names.get(&variable).map_or_else(unnamed, |it| (it.name.into(), it.line));
        model.add(binary(&name), None, false, line);
    }
    model.finish_tree()?;
    let mut plain = Clauses::default();
    let ends = clauses.iter().skip(1).map(|&(_, start)| start).chain([numbers.len()]);
    for (&(line, start), end) in clauses.iter().zip(ends) {
        let clause = &numbers[start..end];
        if let Some(literal) = clause.iter().find(|it| it.unsigned_abs() > variables as u64) {
            refuse!(
                line => "found the variable {literal}, but the header declares {variables}";
                "correct one of them"
            );
        }
        plain.add(clause.iter().map(|&literal| literal as i32));
    }
    Ok(FeatureModel { clauses: Some(plain), ..model })
}

/// A comment that begins with a number.
#[derive(Clone, Copy)]
struct Naming<'a> {
    variable: usize,
    name: &'a str,
    line: usize,
}

impl<'a> Naming<'a> {
    fn of(comment: &'a str, line: usize) -> Option<Self> {
        let (index, name) = comment.trim().split_once(char::is_whitespace)?;
        Some(Self { variable: index.trim_end_matches('$').parse().ok()?, name: name.trim(), line })
    }
}

/// For each variable, its first comment. Prose may begin with a number too, so one that stands in
/// a run of ascending numbers goes before the others.
fn chosen<'a>(comments: &[Naming<'a>], variables: usize) -> BTreeMap<usize, Naming<'a>> {
    let runs = comments.chunk_by(|one, next| next.variable.checked_sub(one.variable) == Some(1));
    let (listed, lone): (Vec<_>, Vec<_>) = runs.partition(|run| run.len() > 1);
    let mut names = BTreeMap::new();
    for naming in listed.into_iter().chain(lone).flatten() {
        if (1..=variables).contains(&naming.variable) {
            names.entry(naming.variable).or_insert(*naming);
        }
    }
    names
}

pub fn write(model: &FeatureModel) -> Result<Written> {
    let lowered = model.lower(&[])?;
    let wires: Vec<Wire> = lowered.rules.iter().map(|rule| rule.wire).collect();
    let cnf = Cnf::of(&lowered.options, &lowered.circuit, &wires, SPELLED_OUT);
    let mut taken: HashSet<String> = model.indexes().into_keys().map(String::from).collect();
    let name = |&(option, level): &(u32, u32)| {
        let option = &lowered.options[option as usize];
        if option.is_binary() { option.name.clone() } else { option.member_name(level, &mut taken) }
    };
    let names: Vec<String> = cnf.atoms.iter().map(name).collect();
    let helpers = helper_names(&cnf, |name| taken.contains(name));

    let comments =
        (1..).zip(names.iter().chain(&helpers)).map(|(at, name)| format!("c {at} {name}\n"));
    let header = format!("p cnf {} {}\n", cnf.variables, cnf.clauses.len());
    let clauses = cnf.clauses.iter().map(|clause| clause.iter().chain(&[0]).join(" ") + "\n");
    let valued = lowered.options.iter().any(|option| !option.is_binary());
    let one_hot = valued
        .then(|| "wrote a variable for each value of a numeric or categorical option".to_owned());
    Ok(Written {
        text: comments.chain([header]).chain(clauses).collect(),
        notes: one_hot.into_iter().chain(helper_note(&helpers)).collect(),
    })
}
