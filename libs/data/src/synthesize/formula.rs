//! The value of a formula in many configurations.

use itertools::Itertools;
use knobwise_expr::{Bound, Expr, Operator, Value};
use knobwise_space::{Configurations, Space};
use knobwise_wording::{Message, message};

use crate::Result;

/// A numeric option stands for its value, and a switch or a member of a one-hot group for 1 or 0.
pub(super) fn evaluate(formula: &Expr, space: &Space, rows: &Configurations) -> Result<Vec<f64>> {
    let parts: Vec<(Operator, &Expr)> = match formula {
        Expr::Arithmetic(first, rest) => {
            let rest = rest.iter().map(|(operator, term)| (*operator, term));
            [(Operator::Add, &**first)].into_iter().chain(rest).collect()
        }
        _ => vec![(Operator::Add, formula)],
    };
    let term = |(operator, term)| Ok((operator, Term::new(term, space, rows.len())?));
    let mut terms = parts.into_iter().map(term).collect::<Result<Vec<_>>>()?;
    let mut values = Vec::with_capacity(rows.len());
    for row in rows.iter() {
        let mut value = 0.0;
        for (operator, term) in &mut terms {
            value = operator.apply(value, term.value(row)?);
        }
        if !value.is_finite() {
            let options = terms.iter().flat_map(|(_, term)| &term.options).unique();
            let setting = |&(index, _): &(usize, usize)| {
                format!(
                    "{} == {}",
                    space.options()[index].name,
                    space.options()[index].text(row[index])
                )
            };
            let settings = options.map(setting).join(", ");
            return Err(in_formula(format_args!("it has no finite value at ({settings})"))
                .advise("avoid dividing by 0 and the logarithm of 0".to_owned()));
        }
        values.push(value);
    }
    Ok(values)
}

fn in_formula(error: impl std::fmt::Display) -> Message {
    message!("formula" => "`formula`: {error}")
}

/// A part of a formula. It depends on few options, so each of its values is worked out once.
struct Term<'a> {
    space: &'a Space,
    bound: Bound,
    /// For each name its option, and its level if it is a member of a group.
    operands: Vec<(usize, Option<u32>)>,
    /// The distinct options, with their numbers of levels.
    options: Vec<(usize, usize)>,
    /// By combination of levels, and NaN until known. Empty if there are too many.
    known: Vec<f64>,
}

impl<'a> Term<'a> {
    fn new(term: &Expr, space: &'a Space, rows: usize) -> Result<Self> {
        let names = term.names();
        let find = |name: &&str| {
            let index = space.find_option(name).map_err(in_formula)? as usize;
            Ok((index, space.options()[index].level_of_member(name)))
        };
        let operands = names.iter().map(find).collect::<Result<Vec<_>>>()?;
        let options =
            operands.iter().map(|&(index, _)| (index, space.options()[index].levels() as usize));
        let options = options.unique().collect_vec();
        let combinations =
            options.iter().fold(1usize, |count, (_, levels)| count.saturating_mul(*levels));
        let known =
            vec![f64::NAN; if combinations <= rows.min(1 << 14) { combinations } else { 0 }];
        Ok(Self {
            space,
            bound: term.bind(&names).expect("bound to its own names"),
            operands,
            options,
            known,
        })
    }

    /// NaN if it has no finite value.
    fn value(&mut self, row: &[u32]) -> Result<f64> {
        let combination = self.options.iter().fold(0usize, |combination, &(option, levels)| {
            combination.wrapping_mul(levels).wrapping_add(row[option] as usize)
        });
        let known = self.known.get_mut(combination);
        if let Some(&&mut value) = known.as_ref().filter(|value| !value.is_nan()) {
            return Ok(value);
        }
        let operand = |name: usize| match self.operands[name] {
            (option, Some(member)) => Value::Bool(row[option] == member),
            (option, None) => self.space.options()[option].value(row[option]),
        };
        let value = self.bound.number(&operand).map_err(in_formula)?.unwrap_or(f64::NAN);
        known.into_iter().for_each(|known| *known = value);
        Ok(value)
    }
}
