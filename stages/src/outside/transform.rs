//! An outside program that turns one table into another.

use anyhow::Result;
use knobwise_engine::{Arguments, Cell, Declaration, Message, Method, Output};

use super::{exchange, shown};

pub(super) struct Transform;

impl Method for Transform {
    type Parameters = Arguments;

    fn declaration(&self) -> Declaration {
        exchange::declaration(
            "table",
            "Turns the results of all cells of its input into another table.",
            "The program and its arguments. It reads `{input}`, which has the sweep columns first, and writes any table to `{output}`. `{seed}` and `{scratch}` are there too.",
        )
        .gathers(&[])
        .more_columns("those that the program writes")
    }

    fn check(&self, params: &Arguments) -> Result<(), Message> {
        exchange::check(params, &["input"], &[])
    }

    fn command(&self, params: &Arguments) -> Option<String> {
        shown(params)
    }

    fn run(&self, cell: &Cell, _: Arguments) -> Result<Output> {
        Ok(Output::new(exchange::run(cell, &[("input", cell.gathered()?.frame)], &[])?))
    }
}
