//! An outside program that turns one table into another.

use anyhow::Result;
use knobwise_engine::{Cell, Declaration, Output, ParamError, Params, Stage};

use super::{exchange, shown};

pub(super) struct Transform;

impl Stage for Transform {
    fn declaration(&self) -> Declaration {
        exchange::declaration(
            "table",
            "Turns the results of all cells of its input into another table.",
            "The program and its arguments. It reads `{input}`, which has the sweep columns first, and writes any table to `{output}`. `{seed}` and `{scratch}` are there too.",
        )
        .gathers(&[])
        .more_columns("those that the program writes")
    }

    fn check(&self, params: &Params) -> Result<(), ParamError> {
        exchange::check(params, &["input"], &[])
    }

    fn command(&self, params: &Params) -> Option<String> {
        shown(params)
    }

    fn run(&self, cell: &Cell) -> Result<Output> {
        Ok(Output::new(exchange::run(cell, &[("input", cell.gathered()?.frame)], &[])?))
    }
}
