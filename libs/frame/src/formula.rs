//! New columns from formulas, which are evaluated a whole column at a time.

mod grouped;
mod vector;

use std::cell::Cell;

use knobwise_expr::{Expr, Function, Operator, Tabular};
use polars_core::prelude::{self as pl, ChunkFull, IntoColumn, NewChunkedArray};

use self::grouped::Collected;
use self::vector::{Numbers, Vector};
use crate::{Frame, Groups, NO_ROW, Result, Stack};

impl Frame {
    /// A table of one column. Statistics, ranks and previous rows are those within `groups`.
    pub fn calculate(&self, name: &str, formula: &Expr, groups: &Groups) -> Result<Self> {
        formula.names().into_iter().try_for_each(|name| self.find_named(name).map(drop))?;
        let calculation = Calculation { frame: self, groups, collected: Cell::new(None) };
        let column = calculation.vector(formula)?.into_column();
        Self::of(self.rows(), vec![column.with_name(name.into())])
    }
}

struct Calculation<'a> {
    frame: &'a Frame,
    groups: &'a Groups,
    /// The argument of the last statistic, which the next often shares.
    collected: Cell<Option<(Expr, Collected)>>,
}

impl Calculation<'_> {
    fn vector(&self, formula: &Expr) -> Result<Vector> {
        let rows = self.frame.rows();
        Ok(match formula {
            Expr::Name(name) => Vector::Column(self.frame.find(name)?.clone()),
            Expr::Number(value) => Vector::Numbers(Numbers::constant(*value, rows)),
            Expr::Text(text) => {
                let name = formula.to_string().into();
                Vector::Column(pl::StringChunked::full(name, text, rows).into_column())
            }
            Expr::Negate(inner) => Vector::Numbers(self.numbers(inner)?.map(|value| 0.0 - value)),
            Expr::Arithmetic(first, rest) => {
                let mut result = self.numbers(first)?;
                for &(operator, ref operand) in rest {
                    result = result.with(&self.numbers(operand)?, |a, b| operator.apply(a, b));
                    result.is_whole &= operator != Operator::Divide;
                }
                Vector::Numbers(result)
            }
            Expr::Power(base, exponent) => {
                let powers = self.numbers(base)?.with(&self.numbers(exponent)?, libm::pow);
                Vector::Numbers(Numbers { is_whole: false, ..powers })
            }
            Expr::Call(Function::Tabular(function), arguments) => {
                self.call(*function, arguments)?
            }
            Expr::Call(function, arguments) => {
                let mut result = self.numbers(&arguments[0])?.map(|it| function.apply(it, it));
                for argument in &arguments[1..] {
                    result = result.with(&self.numbers(argument)?, |a, b| function.apply(a, b));
                }
                result.is_whole = match function {
                    Function::Ceil | Function::Floor => true,
                    Function::Abs | Function::Min | Function::Max => result.is_whole,
                    _ => false,
                };
                Vector::Numbers(result)
            }
            _ => switches(&self.test(formula)?),
        })
    }

    fn numbers(&self, formula: &Expr) -> Result<Numbers> {
        self.vector(formula)?.into_numbers()
    }

    /// Row by row as in a `where`, with each function of tables as a column of its own.
    fn test(&self, condition: &Expr) -> Result<Vec<bool>> {
        let mut frame = self.frame.clone();
        let condition = self.with_columns_for_calls(condition, &mut frame)?;
        let mut holds = vec![false; frame.rows()];
        frame.rows_where(&condition)?.into_iter().for_each(|row| holds[row as usize] = true);
        Ok(holds)
    }

    fn with_columns_for_calls(&self, formula: &Expr, frame: &mut Frame) -> Result<Expr> {
        Ok(match formula {
            Expr::Name(_) => formula.clone(),
            Expr::Call(Function::Tabular(_), _) => {
                let mut name = formula.to_string();
                while self.frame.has(&name) {
                    name.push(' ');
                }
                *frame = frame.updated(&self.frame.calculate(&name, formula, self.groups)?)?;
                Expr::Name(name)
            }
            _ => {
                let operands = formula.operands().into_iter();
                let operands = operands.map(|operand| self.with_columns_for_calls(operand, frame));
                formula.with_operands(operands.collect::<Result<_>>()?)
            }
        })
    }

    fn call(&self, function: Tabular, arguments: &[Expr]) -> Result<Vector> {
        let first = || self.vector(&arguments[0]);
        match function {
            Tabular::If => self.choice(&self.test(&arguments[0])?, &arguments[1..]),
            Tabular::Empty => Ok(switches(&first()?.gaps())),
            _ => match self.groups.calculate(function, first)? {
                Some(vector) => Ok(vector),
                None => self.statistic(function, arguments).map(Vector::Numbers),
            },
        }
    }

    fn statistic(&self, function: Tabular, arguments: &[Expr]) -> Result<Numbers> {
        let collected = match self.collected.take() {
            Some((known, collected)) if known == arguments[0] => collected,
            _ => self.groups.collect(&self.numbers(&arguments[0])?),
        };
        let share = if let Some(&Expr::Number(share)) = arguments.get(1) { share } else { 0.5 };
        let statistic = self.groups.statistic(function, &collected, share);
        self.collected.set(Some((arguments[0].clone(), collected)));
        Ok(statistic)
    }

    /// Without a second of `values`, a row is empty where the test fails.
    fn choice(&self, holds: &[bool], values: &[Expr]) -> Result<Vector> {
        let (mut both, rows) = (Stack::default(), self.frame.rows() as u32);
        for value in values {
            both.push(&self.frame.calculate("if", value, self.groups)?);
        }
        let otherwise = |row| if values.len() > 1 { rows + row } else { NO_ROW };
        let chosen = (0..).zip(holds).map(|(row, &holds)| if holds { row } else { otherwise(row) });
        let chosen = both.finish()?.take(&chosen.collect::<Vec<_>>());
        Ok(Vector::Column(chosen.find("if")?.clone()))
    }
}

fn switches(values: &[bool]) -> Vector {
    Vector::Column(pl::BooleanChunked::from_slice("".into(), values).into_column())
}
