//! `Integer`, `Real` and `String` features. UVL gives them no list of values, so the values are
//! found from the constraints that compare one such feature with constants.

use itertools::Itertools;
use knobwise_expr::{Comparison, Expr, Value};

use crate::error::{Result, refuse};
use crate::model::MAX_VALUES;
use crate::option::unused_name;
use crate::{Domain, FeatureModel};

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

/// Gives the typed features their values, and completes the tree.
pub fn finish(model: &mut FeatureModel, types: &[(usize, Type)]) -> Result<()> {
    for &(node, kind) in types {
        model.nodes[node].option.domain = take_domain(model, node, kind)?;
    }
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
            model
                .constraints
                .iter()
                .map(|constraint| with_selection(&constraint.expr, true, &selected))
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

/// Removes the constraints that only list or bound the values of `node`, and gives those values.
fn take_domain(model: &mut FeatureModel, node: usize, kind: Type) -> Result<Domain> {
    let (name, line) = (model.name_of(node).to_owned(), model.nodes[node].line);
    let mut bounds = Vec::new();
    for (index, constraint) in model.constraints.iter().enumerate() {
        let expr = match &constraint.expr {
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
                refuse!(line => "a typed feature without a finite list of values, as `{name}` is, is not supported; add a constraint such as `{name} == 1 | {name} == 2`, or bound an `Integer` to {MAX_VALUES} values")
            }
        }
    }
    for index in taken.into_iter().rev() {
        model.constraints.remove(index);
    }
    Ok(if kind == Type::String { Domain::Categorical(texts) } else { Domain::numeric(values) })
}
