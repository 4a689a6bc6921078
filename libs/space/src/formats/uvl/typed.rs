//! `Integer`, `Real` and `String` features. UVL gives them no list of values, so the values are
//! found from the constraints that compare one such feature with constants.

use itertools::Itertools;
use knobwise_expr::{Comparison, Dialect, Expr, Operator, Value, format_number};

use crate::error::{Result, refuse};
use crate::model::MAX_VALUES;
use crate::option::unused_name;
use crate::{ConfigOption, Domain, FeatureModel};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Type {
    Boolean,
    Integer,
    Real,
    String,
}

impl Type {
    pub fn named(word: &str) -> Option<Self> {
        let all = [
            ("Boolean", Self::Boolean),
            ("Integer", Self::Integer),
            ("Real", Self::Real),
            ("String", Self::String),
        ];
        all.into_iter().find_map(|(name, kind)| (name == word).then_some(kind))
    }
}

/// Gives the typed features their values, and completes the tree. `texts` are those of the constraints.
pub fn finish(model: &mut FeatureModel, types: &[(usize, Type)], texts: &[&str]) -> Result<()> {
    let only_name = |index: usize| {
        let names = model.constraints[index].expr.names();
        Some((names.into_iter().exactly_one().ok()?.to_owned(), index))
    };
    let about = (0..model.constraints.len()).filter_map(only_name).into_group_map();
    let mut is_taken = vec![false; model.constraints.len()];
    for &(node, kind) in types {
        let candidates = about.get(model.name_of(node)).map_or(&[][..], Vec::as_slice);
        let (domain, taken) = domain(model, node, kind, candidates)?;
        taken.iter().for_each(|&index| is_taken[index] = true);
        let (name, line) = (model.name_of(node), model.nodes[node].line);
        let option = spelled(name, domain, taken.iter().map(|&index| texts[index]));
        model.nodes[node].option = option.map_err(|error| error.on(line))?;
    }
    let mut is_taken = is_taken.into_iter();
    model.constraints.retain(|_| is_taken.next() == Some(false));
    model.finish_tree()?;
    if !types.is_empty() {
        let exprs: Vec<Expr> = {
            let indexes = model.indexes();
            let selected = |name: &str| {
                let option = &model.nodes[*indexes.get(name)?].option;
                let Some(off) = option.off else {
                    return (!option.is_binary()).then_some(Expr::Bool(true));
                };
                Some(Expr::name(name).compare(Comparison::NotEqual, option.constant(off)))
            };
            let measured = |name: &String| {
                let feature = name.strip_prefix("len(").and_then(|rest| rest.strip_suffix(')'));
                let node = feature.and_then(|feature| indexes.get(feature));
                node.and_then(|&node| length(&model.nodes[node].option))
                    .unwrap_or_else(|| Expr::name(name))
            };
            model
                .constraints
                .iter()
                .map(|constraint| {
                    with_selection(&constraint.expr, true, &selected).substitute(measured)
                })
                .collect()
        };
        model
            .constraints
            .iter_mut()
            .zip(exprs)
            .for_each(|(constraint, expr)| constraint.expr = expr);
    }
    Ok(())
}

/// An option whose numbers are spelled as in the constraints that list them.
fn spelled<'a>(
    name: &str,
    domain: Domain,
    texts: impl Iterator<Item = &'a str>,
) -> Result<ConfigOption> {
    let Domain::Numeric(values) = domain else { return Ok(ConfigOption::new(name, domain)) };
    let written = texts
        .flat_map(|text| Dialect::Uvl.numbers_in(text))
        .map(|(size, text)| (size.to_bits(), text));
    let written = written.into_group_map();
    let spell = |value: f64| {
        let Some(texts) = written.get(&value.abs().to_bits()) else {
            return Ok((value, format_number(value)));
        };
        if let Some(other) = texts.iter().find(|&&text| text != texts[0] && value.fract() != 0.0) {
            refuse!(
                "`{name}` has the values {} and {other}, which are one number", texts[0];
                "spell them alike, or make it a `String`"
            );
        }
        Ok((value, format!("{}{}", if value < 0.0 { "-" } else { "" }, texts[0])))
    };
    Ok(ConfigOption::spelled(name, values.into_iter().map(spell).try_collect()?))
}

/// The length of a `String` feature's value, which is 0 while it is not selected.
fn length(option: &ConfigOption) -> Option<Expr> {
    let Domain::Categorical(labels) = &option.domain else { return None };
    let by_length =
        option.on_levels().into_group_map_by(|&level| labels[level as usize].chars().count());
    let terms = by_length.into_iter().sorted().map(|(length, levels)| {
        let factor = vec![(Operator::Multiply, option.among(levels))];
        (Operator::Add, Expr::Arithmetic(Box::new(Expr::Number(length as f64)), factor))
    });
    Some(Expr::Arithmetic(Box::new(Expr::Number(0.0)), terms.collect()))
}

/// A typed feature that stands as a test asks whether it is selected.
fn with_selection(expr: &Expr, is_test: bool, selected: &impl Fn(&str) -> Option<Expr>) -> Expr {
    if let Expr::Name(name) = expr {
        return selected(name).filter(|_| is_test).unwrap_or_else(|| expr.clone());
    }
    let operands = expr
        .operands()
        .into_iter()
        .map(|operand| with_selection(operand, is_logic(expr), selected));
    expr.with_operands(operands.collect())
}

pub fn is_logic(expr: &Expr) -> bool {
    matches!(
        expr,
        Expr::Not(_) | Expr::And(_) | Expr::Or(_) | Expr::Implies(..) | Expr::Equivalent(..)
    )
}

/// The constants that `expr` compares `name` with, if it does nothing else.
fn constants<'a>(expr: &'a Expr, name: &str) -> Option<Vec<&'a Expr>> {
    let mut found = Vec::new();
    for operand in expr.operands() {
        match (expr, operand) {
            (Expr::Compare(..), Expr::Name(other)) if other == name => {}
            (Expr::Compare(..), Expr::Number(_) | Expr::Text(_)) => found.push(operand),
            _ if is_logic(expr) => found.extend(constants(operand, name)?),
            _ => return None,
        }
    }
    (!found.is_empty()).then_some(found)
}

/// The values of `node`, and those of the `candidates` among the constraints that only list or bound them.
fn domain(
    model: &FeatureModel,
    node: usize,
    kind: Type,
    candidates: &[usize],
) -> Result<(Domain, Vec<usize>)> {
    let (name, line) = (model.name_of(node).to_owned(), model.nodes[node].line);
    let mut bounds = Vec::new();
    for &index in candidates {
        let expr = match &model.constraints[index].expr {
            Expr::Implies(condition, consequence) if **condition == Expr::name(&name) => {
                consequence
            }
            other => other,
        };
        bounds.extend(
            constants(expr, &name)
                .zip(expr.bind(&[&name]).ok())
                .map(|(found, test)| (index, found, test)),
        );
    }
    let constants = bounds.iter().flat_map(|(_, constants, _)| constants);
    let labels: Vec<&str> = constants
        .clone()
        .filter_map(|c| if let Expr::Text(text) = c { Some(text.as_str()) } else { None })
        .unique()
        .collect();
    let numbers =
        constants.filter_map(|c| if let Expr::Number(number) = c { Some(*number) } else { None });
    let numbers: Vec<f64> = numbers.sorted_by(f64::total_cmp).dedup().collect();

    // All values between two neighbouring constants fare alike, so one of them is tried for all.
    let other = unused_name("", |text| labels.contains(&text));
    let mut stretches: Vec<(Value, Option<(f64, f64)>)> = Vec::new();
    if kind == Type::String {
        stretches.extend(labels.iter().map(|&label| (Value::Text(label), None)));
        stretches.push((Value::Text(&other), Some((f64::MIN, f64::MAX))));
    } else {
        for (low, high) in [f64::MIN].iter().chain(&numbers).chain(&[f64::MAX]).tuple_windows() {
            stretches.push((Value::Number(low / 2.0 + high / 2.0), Some((*low, *high))));
            stretches.push((Value::Number(*high), None));
        }
        stretches.pop();
    }
    let mut taken = Vec::new();
    for (index, _, test) in &bounds {
        let mut kept = stretches.clone();
        kept.retain(|&(value, _)| test.test(&|_| value) == Ok(true));
        // A constraint that leaves nothing stays, so that the contradiction is reported as one.
        if !kept.is_empty() {
            stretches = kept;
            taken.push(*index);
        }
    }

    let (mut values, mut texts) = (Vec::new(), Vec::new());
    for stretch in stretches {
        match stretch {
            (Value::Text(label), None) => texts.push(label.to_owned()),
            (Value::Number(value), None) => {
                values.extend((kind == Type::Real || value.fract() == 0.0).then_some(value))
            }
            (_, Some((low, high)))
                if kind == Type::Integer
                    && high - low + values.len() as f64 <= MAX_VALUES as f64 =>
            {
                values
                    .extend((low.floor() as i64 + 1..high.ceil() as i64).map(|value| value as f64));
            }
            _ => {
                refuse!(
                    line => "a typed feature without a finite list of values, as `{name}` is, is not supported";
                    "add a constraint such as `{name} == 1 | {name} == 2`, or bound an `Integer` to {MAX_VALUES} values"
                )
            }
        }
    }
    Ok((
        if kind == Type::String { Domain::Categorical(texts) } else { Domain::numeric(values) },
        taken,
    ))
}
