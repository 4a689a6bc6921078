//! DIMACS CNF. A comment `c 3 name` names a variable; one without a name is called `x3`.

use foldhash::HashSet;
use itertools::Itertools;
use knobwise_expr::Expr;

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
    let (mut names, mut clauses) = (Vec::new(), Vec::<(usize, Vec<i64>)>::new());
    let mut open = false;
    // Some collections end a file with `%` and a stray 0.
    for (number, line) in (1..).zip(text.lines().map(str::trim).take_while(|&line| line != "%")) {
        let words: Vec<&str> = line.split_whitespace().collect();
        match words[..] {
            ["c", "p", "show", ..] | ["c", "ind", .., "0"] => {
                refuse!(number => "a projection (`c p show` or `c ind`) is not supported; remove it to count all variables")
            }
            ["c", index, _, ..]
                if let Ok(variable) = index.trim_end_matches('$').parse::<usize>() =>
            {
                names.push((variable, line[1..].trim_start()[index.len()..].trim(), number));
            }
            _ if line.starts_with('c') => {}
            ["p", ..] => match (&words[1..], header) {
                (["cnf", variables, clauses], None)
                    if let (Ok(variables @ 1..=MAX_VARIABLES), Ok(clauses)) =
                        (variables.parse(), clauses.parse::<usize>()) =>
                {
                    header = Some((variables, clauses, number));
                }
                _ => {
                    refuse!(number => "found `{line}`; write one line `p cnf VARIABLES CLAUSES`, with 1 to {MAX_VARIABLES} variables")
                }
            },
            _ => {
                for word in words {
                    let Ok(literal) = word.parse::<i64>() else {
                        refuse!(number => "found `{word}` in a clause; write whole numbers that end in 0, and start a comment with `c`");
                    };
                    if !std::mem::replace(&mut open, literal != 0) {
                        clauses.push((number, Vec::new()));
                    }
                    clauses.last_mut().expect("an open clause").1.extend(open.then_some(literal));
                }
            }
        }
    }
    let Some((variables, promised, line)) = header else {
        refuse!("there is no line `p cnf`; add it")
    };
    if clauses.len() != promised {
        refuse!(line => "the header promises {promised} clauses, but there are {}; complete the file or correct the header", clauses.len());
    }
    if let Some((line, _)) = clauses.last().filter(|_| open) {
        refuse!(*line => "the last clause does not end in 0; complete the file");
    }

    let mut model = FeatureModel::default();
    let taken: HashSet<&str> = names.iter().map(|&(_, name, _)| name).collect();
    for variable in 1..=variables {
        model.add(
            binary(&unused_name(&format!("x{variable}"), |name| taken.contains(name))),
            None,
            false,
            line,
        );
    }
    for (variable, name, line) in names {
        if let Some(node) = model.nodes.get_mut(variable.wrapping_sub(1)) {
            (node.option.name, node.line) = (name.into(), Some(line));
        }
    }
    model.finish_tree()?;
    for (line, clause) in clauses {
        let literal = |literal: i64| match model.nodes.get(literal.unsigned_abs() as usize - 1) {
            Some(node) if literal < 0 => Ok(!Expr::name(&node.option.name)),
            Some(node) => Ok(Expr::name(&node.option.name)),
            None => {
                refuse!(line => "found the variable {literal}, but the header declares {variables}; correct one of them")
            }
        };
        let clause = Expr::any(clause.into_iter().map(literal).collect::<Result<Vec<_>>>()?);
        model.constrain(clause, line);
    }
    Ok(model)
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
