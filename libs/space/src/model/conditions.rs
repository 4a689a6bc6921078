//! What `when` and constraints mean where they name an option that may be inactive.
//!
//! A comparison with an inactive option is undecided: it never makes a constraint fail, nor a `when`
//! hold. An inactive switch is off, and an inactive term of a sum is left out.

use foldhash::HashMap;
use itertools::Itertools;
use knobwise_expr::{Comparison, Expr, Operator};
use knobwise_wording::message;

use super::FeatureModel;
use crate::Error;
use crate::error::{Result, refuse};
use crate::option::is_active;

/// Each of them in a sum doubles the cases of a comparison.
const MOST_CONDITIONAL_NAMES: usize = 10;

/// The options that have a `when`, and whether each is a switch.
pub(crate) struct Conditional(HashMap<String, bool>);

impl FeatureModel {
    pub(crate) fn conditional(&self) -> Conditional {
        let options = self
            .nodes
            .iter()
            .map(|node| &node.option)
            .filter(|option| self.spares_inactive && option.when.is_some());
        Conditional(options.map(|option| (option.name.clone(), option.is_switch())).collect())
    }

    /// Gives the model this meaning, and spells it out in each `when`.
    pub(crate) fn spare_inactive(&mut self) -> Result<()> {
        self.spares_inactive = true;
        let conditional = self.conditional();
        for when in self.nodes.iter_mut().filter_map(|node| node.option.when.as_mut()) {
            when.test = conditional.decided(&when.test, false)?;
        }
        Ok(())
    }

    pub(super) fn check_conditions(&self) -> Result<()> {
        let (indexes, mut open) = (self.indexes(), Vec::new());
        for (node, when) in
            self.nodes.iter().filter_map(|node| Some((node, node.option.when.as_ref()?)))
        {
            let (own, names) = (node.option.name.as_str(), when.test.names());
            if let Some(name) = names.iter().find(|name| !indexes.contains_key(*name)) {
                let unknown = message!("`when` of `{own}` names `{name}`, which is not an option");
                return Err(Error::at(node.line, unknown.advise(self.suggestion(name))));
            }
            // It is stored as text.
            Expr::parse(&when.test.to_string())
                .map_err(|error| error.message.at(format_args!("`when` of `{own}`")))?;
            open.push((own, names));
        }
        loop {
            let waiting: foldhash::HashSet<&str> = open.iter().map(|(own, _)| *own).collect();
            open.retain(|(_, names)| names.iter().any(|name| waiting.contains(name)));
            match open.len() {
                0 => return Ok(()),
                left if left == waiting.len() => refuse!(
                    "the conditions of {} depend on themselves or on each other", knobwise_wording::listed(open.iter().map(|(own, _)| own));
                    "correct one `when`"
                ),
                _ => {}
            }
        }
    }
}

impl Conditional {
    /// `expr` as a plain test, which is `undecided` where it rests on an inactive option.
    pub fn decided(&self, expr: &Expr, undecided: bool) -> Result<Expr> {
        let each = |undecided| -> Result<Vec<Expr>> {
            expr.operands().into_iter().map(|operand| self.decided(operand, undecided)).collect()
        };
        Ok(match expr {
            _ if self.0.is_empty() => expr.clone(),
            Expr::Name(_) => expr.clone(),
            Expr::Not(_) => expr.with_operands(each(!undecided)?),
            Expr::And(_) | Expr::Or(_) => expr.with_operands(each(undecided)?),
            Expr::Implies(left, right) => {
                self.decided(left, !undecided)?.implies(self.decided(right, undecided)?)
            }
            _ => {
                let expr = expr.substitute(|name| match self.0.get(name) {
                    Some(true) => Expr::name(name).compare(Comparison::Equal, Expr::Number(1.0)),
                    _ => Expr::name(name),
                });
                let names = expr
                    .names()
                    .into_iter()
                    .filter(|&name| self.0.get(name) == Some(&false))
                    .collect_vec();
                if names.len() > MOST_CONDITIONAL_NAMES {
                    refuse!(
                        "a comparison names {} options that have a `when`, but the limit is {MOST_CONDITIONAL_NAMES}", names.len();
                        "split it"
                    );
                }
                by_cases(&expr, &names, undecided)
            }
        })
    }
}

fn by_cases(expr: &Expr, names: &[&str], undecided: bool) -> Expr {
    let Some((&name, others)) = names.split_first() else { return expr.clone() };
    let (with_value, without) = (by_cases(expr, others, undecided), without_terms(expr, name));
    let fails_anyway = match expr {
        Expr::Compare(_, links) => links.iter().all(|link| link.0 != Comparison::NotEqual),
        _ => matches!(expr, Expr::In(..)),
    };
    match (without.names().contains(&name), undecided) {
        (true, true) => Expr::any([!is_active(name), with_value]),
        (true, false) if fails_anyway => with_value,
        (true, false) => Expr::all([is_active(name), with_value]),
        (false, _) if without == *expr => with_value,
        (false, _) => Expr::any([
            Expr::all([is_active(name), with_value]),
            Expr::all([!is_active(name), by_cases(&without, others, undecided)]),
        ]),
    }
}

/// With 0 for each term that has `name`, in the sums that add it to other options.
fn without_terms(expr: &Expr, name: &str) -> Expr {
    let (operands, has_it) = (expr.operands(), |term: &Expr| term.names().contains(&name));
    let is_sum = matches!(expr, Expr::Arithmetic(_, rest) if rest.iter().all(|link| link.0 == Operator::Add))
        && operands.iter().any(|term| !has_it(term) && !term.names().is_empty());
    let changed = |term: &Expr| {
        if is_sum && has_it(term) { Expr::Number(0.0) } else { without_terms(term, name) }
    };
    if operands.is_empty() {
        expr.clone()
    } else {
        expr.with_operands(operands.into_iter().map(changed).collect())
    }
}
