//! UVL's constraints, with attributes and aggregates turned into arithmetic on features.

use foldhash::{HashMap, HashSet};
use knobwise_expr::{Comparison, Dialect, Expr, Function, Operator};
use knobwise_wording::{Message, message};

use super::lines::{code, split_commas};
use super::typed::is_logic;
use crate::FeatureModel;

#[derive(Default)]
pub struct Attributes<'a> {
    /// By key: the ascending features that have a number for it.
    numbers: HashMap<&'a str, Vec<(usize, f64)>>,
    /// The features and keys of the attributes that hold anything else.
    others: HashSet<(usize, &'a str)>,
}

impl<'a> Attributes<'a> {
    pub fn add(&mut self, node: usize, key: &'a str, value: &str) {
        match value.parse().ok().filter(|number: &f64| number.is_finite()) {
            Some(number) => self.numbers.entry(key).or_default().push((node, number)),
            None => _ = self.others.insert((node, key)),
        }
    }
}

/// What the names in a constraint can stand for.
pub struct Scope<'a> {
    model: &'a FeatureModel,
    attributes: &'a Attributes<'a>,
    indexes: HashMap<&'a str, usize>,
}

impl<'a> Scope<'a> {
    pub fn new(model: &'a FeatureModel, attributes: &'a Attributes<'a>) -> Self {
        Self { model, attributes, indexes: model.indexes() }
    }

    pub fn constraint(&self, text: &str) -> Result<Expr, Message> {
        let parsed =
            Expr::parse_in(&quote_aggregates(text), Dialect::Uvl).map_err(|error| error.message)?;
        undefined_is_false(&parsed).try_substitute(&mut |name: &String| {
            if self.indexes.contains_key(name.as_str()) {
                return Ok(Expr::name(name));
            }
            if let Some((function, arguments)) =
                name.strip_suffix(')').and_then(|call| call.split_once('('))
            {
                return match function {
                    // The values of a typed feature are not known yet.
                    "len" => Ok(Expr::name(format!("len({})", arguments.trim()))),
                    _ => self.aggregate(function == "avg", arguments),
                };
            }
            let attribute = name
                .rsplit_once('.')
                .and_then(|(feature, key)| Some((*self.indexes.get(feature)?, key)));
            let Some((node, key)) = attribute else { return Ok(Expr::name(name)) };
            if self.attributes.others.contains(&(node, key)) {
                return Err(message!(
                    "`{name}` is no number, and text attributes, Boolean ones and lists are not \
                     supported in constraints";
                    "name the features themselves, or use a `String` feature"
                ));
            }
            let holders = self.attributes.numbers.get(key).map_or(&[][..], Vec::as_slice);
            let at = holders.binary_search_by_key(&node, |holder| holder.0);
            Ok(at.map_or(Expr::name(name), |at| self.weighted(node, holders[at].1)))
        })
    }

    /// An attribute counts while its feature is selected, and is 0 otherwise.
    fn weighted(&self, node: usize, value: f64) -> Expr {
        // The double negation makes a test of a typed feature too.
        let selected = !!Expr::name(self.model.name_of(node));
        Expr::Arithmetic(Box::new(Expr::Number(value)), vec![(Operator::Multiply, selected)])
    }

    /// `sum(key)` or `avg(key)` over the selected features, or over those from one feature down.
    fn aggregate(&self, average: bool, arguments: &str) -> Result<Expr, Message> {
        let (top, key) = match split_commas(arguments)[..] {
            [key] => (None, key),
            [feature, key] | [key, feature] if let Some(&top) = self.indexes.get(feature) => {
                (Some(top), key)
            }
            _ => {
                return Err(message!(
                    "`{arguments}` is neither an attribute, nor a feature and an attribute"
                ));
            }
        };
        let is_below = |node| {
            std::iter::successors(Some(node), |&at: &usize| self.model.nodes[at].parent)
                .any(|at| Some(at) == top)
        };
        let holders = self.attributes.numbers.get(key).filter(|holders| !holders.is_empty());
        let holders =
            holders.ok_or_else(|| format!("no feature has a number for the attribute `{key}`"))?;
        let sum = |counting: bool| {
            let inside = holders.iter().filter(|&&(node, _)| top.is_none() || is_below(node));
            let terms = inside.map(|&(node, value)| {
                (Operator::Add, self.weighted(node, if counting { 1.0 } else { value }))
            });
            Expr::Arithmetic(Box::new(Expr::Number(0.0)), terms.collect())
        };
        Ok(if average {
            // The average of nothing is 0.
            let count = Expr::Call(Function::Max, vec![sum(true), Expr::Number(1.0)]);
            Expr::Arithmetic(Box::new(sum(false)), vec![(Operator::Divide, count)])
        } else {
            sum(false)
        })
    }
}

/// In UVL no comparison holds after a division by zero, not even `!=`.
fn undefined_is_false(expr: &Expr) -> Expr {
    match expr {
        Expr::Compare(left, rest)
            if let [(Comparison::NotEqual, right)] = &rest[..]
                && divides(expr) =>
        {
            let either = [Comparison::Less, Comparison::Greater];
            Expr::any(either.map(|comparison| (**left).clone().compare(comparison, right.clone())))
        }
        _ if is_logic(expr) => {
            expr.with_operands(expr.operands().into_iter().map(undefined_is_false).collect())
        }
        _ => expr.clone(),
    }
}

pub fn divides(expr: &Expr) -> bool {
    let is_division = |step: &(Operator, Expr)| step.0 == Operator::Divide;
    matches!(expr, Expr::Arithmetic(_, steps) if steps.iter().any(is_division))
        || expr.operands().into_iter().any(divides)
}

/// Turns `sum(price)` into the name `"sum(price)"`, as its argument is no expression.
fn quote_aggregates(text: &str) -> String {
    let (mut result, mut copied) = (String::new(), 0);
    for (at, _) in code(text).filter(|&(_, character)| character == '(') {
        let before = text[..at].trim_end();
        let start = before
            .trim_end_matches(|character: char| character.is_alphanumeric() || character == '_')
            .len();
        if let (function @ ("sum" | "avg" | "len"), Some(length), true) =
            (&before[start..], text[at..].find(')'), start >= copied)
        {
            let arguments = text[at..=at + length].replace('"', "");
            result += &format!("{}\"{function}{arguments}\"", &text[copied..start]);
            copied = at + length + 1;
        }
    }
    result + &text[copied..]
}
