//! The values of a numeric option: listed, or made by a step function.

use itertools::Itertools;
use knobwise_expr::{Bound, Dialect, Expr, Operator, Value, format_number};

use super::stripped;

use crate::error::{Result, refuse};
use crate::formats::xml::Element;
use crate::model::{stepped, wide_steps};
use crate::option::Spelled;
use crate::{ConfigOption, Domain, Range};

pub fn number(text: &str, name: &str) -> Result<f64> {
    match text.trim().replace(',', ".").parse::<f64>() {
        Ok(value) if value.is_finite() => Ok(value),
        _ => refuse!(
            "`{name}` has the value `{text}`, which is not a number";
            "separate values with `;`"
        ),
    }
}

fn shortest(number: f64) -> Spelled {
    (number, format_number(number))
}

pub enum Values {
    Listed(Vec<Spelled>),
    Range(Range),
}

impl Values {
    pub fn add(&mut self, number: f64) {
        match self {
            Self::Listed(values) if values.iter().any(|value| value.0 == number) => {}
            Self::Listed(values) => values.push(shortest(number)),
            Self::Range(range) => *range = range.clone().with([number]),
        }
    }

    pub fn into_option(self, name: &str) -> ConfigOption {
        match self {
            Self::Listed(values) => ConfigOption::listing(name, values),
            Self::Range(range) => ConfigOption::new(name, Domain::Range(range)),
        }
    }
}

pub fn numeric_values(entry: &Element, name: &str) -> Result<Values> {
    let listed = entry.texts("values").into_iter().flat_map(|list| list.text.split(';'));
    let listed = listed.map(str::trim).filter(|text| !text.is_empty()).collect_vec();
    if !listed.is_empty() {
        let spelled = |text| Ok((number(text, name)?, text.replace(',', ".")));
        return listed.into_iter().map(spelled).try_collect().map(Values::Listed);
    }
    let bound = |tag, default| entry.field(tag).map_or(Ok(default), |text| number(text, name));
    let (min, max) = (bound("minValue", 0.0)?, bound("maxValue", 10.0)?);
    let Some(text) = entry.field("stepFunction") else {
        refuse!("`{name}` has neither `<values>` nor `<stepFunction>`"; "give one of them");
    };
    let odd_name = stripped(name) != name;
    let text = if odd_name { text.replace(name, "n") } else { text.into() }.replace(',', ".");
    let step = Expr::parse_in(&text, Dialect::Conqueror)
        .map_err(|error| error.message)
        .and_then(|step| step.bind(&[stripped(name).as_str(), "n"]).map_err(|error| error.message))
        .map_err(|reason| reason.at(format_args!("in the step function of `{name}`")))?;
    let exact = ["minValue", "maxValue"].map(|tag| entry.field(tag)?.trim().parse().ok());
    if let Some(range) = increment(&step).and_then(|step| wide_steps([min, max], exact, step, 3)) {
        return Ok(Values::Range(range));
    }
    let next = |value| step.exact_number(&|_| Value::Number(value)).ok().flatten();
    let values =
        stepped(name, min, max, |value| Some((next(value)? * 1000.0).round_ties_even() / 1000.0))?;
    Ok(Values::Listed(values.into_iter().map(shortest).collect()))
}

/// The number that a step function adds, if that is all it does.
fn increment(step: &Bound) -> Option<f64> {
    let Expr::Arithmetic(first, rest) = step else { return None };
    match (&**first, &rest[..]) {
        (Expr::Name(_), [(Operator::Add, Expr::Number(step))])
        | (Expr::Number(step), [(Operator::Add, Expr::Name(_))]) => Some(*step),
        _ => None,
    }
}
