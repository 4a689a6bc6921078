//! In SPL Conqueror, a division by zero and the logarithm of zero are 0.

use knobwise_expr::{Comparison, Expr, Function, Operator};

use crate::error::{Result, refuse};

/// A guard repeats its operand, so the size of a formula grows exponentially with their nesting.
const MAX_NESTED_GUARDS: usize = 6;

/// `expr` with those results spelled out. `can_be_zero` is asked of the names of options.
pub fn as_zero(expr: &Expr, can_be_zero: &impl Fn(&str) -> bool) -> Result<Expr> {
    Ok(guarded(expr, can_be_zero)?.0)
}

/// Also gives how deeply its guards are nested.
fn guarded(expr: &Expr, can_be_zero: &impl Fn(&str) -> bool) -> Result<(Expr, usize)> {
    if matches!(expr, Expr::Name(_)) {
        return Ok((expr.clone(), 0));
    }
    let operands = expr.operands().into_iter().map(|operand| guarded(operand, can_be_zero));
    let (operands, depths): (Vec<_>, Vec<_>) = operands.collect::<Result<_>>()?;
    let inner = depths.into_iter().max().unwrap_or(0);
    let mut depth = inner;
    let mut needs_guard = |operand: &Expr| {
        let needed = match operand {
            Expr::Number(number) => *number == 0.0,
            Expr::Name(name) => can_be_zero(name),
            _ => true,
        };
        depth = depth.max(inner + usize::from(needed));
        needed
    };
    let versus_zero = |expr: &Expr, comparison| expr.clone().compare(comparison, Expr::Number(0.0));
    let one_for_zero = |expr: Expr| {
        let is_zero = versus_zero(&expr, Comparison::Equal);
        Expr::Arithmetic(Box::new(expr), vec![(Operator::Add, is_zero)])
    };
    let result = match expr.with_operands(operands) {
        Expr::Call(Function::Log10, mut arguments) if needs_guard(&arguments[0]) => {
            Expr::Call(Function::Log10, vec![one_for_zero(arguments.remove(0))])
        }
        Expr::Arithmetic(first, rest) => {
            let steps = rest.into_iter().flat_map(|(operator, operand)| match operator {
                Operator::Divide if needs_guard(&operand) => vec![
                    (Operator::Multiply, versus_zero(&operand, Comparison::NotEqual)),
                    (Operator::Divide, one_for_zero(operand)),
                ],
                _ => vec![(operator, operand)],
            });
            Expr::Arithmetic(first, steps.collect())
        }
        other => other,
    };
    if depth > MAX_NESTED_GUARDS {
        refuse!(
            "divisors and logarithms are nested more than {MAX_NESTED_GUARDS} deep";
            "simplify them"
        );
    }
    Ok((result, depth))
}
