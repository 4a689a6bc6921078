//! An outside program that turns one table into another.

use anyhow::Result;
use knobwise_engine::{Cell, Declaration, Group, Message, Method, Output, Parameters};

use super::exchange::{self, Exchange};
use super::program::with_holes;

pub(super) struct Transform;

impl Method for Transform {
    type Parameters = Exchange;

    fn declaration(&self) -> Declaration {
        exchange::declaration(
            "table",
            "Turns the results of all cells of its input into another table.",
        )
        .gathers(&[])
        .more_columns("those that the program writes")
    }

    fn parameters(&self) -> Group {
        with_holes(
            Exchange::declared(),
            "The program and its arguments. It reads `{input}`, which has the sweep columns first, and writes any table to `{output}`. `{seed}` and `{scratch}` are there too.",
        )
    }

    fn check(&self, parameters: &Exchange) -> Result<(), Message> {
        parameters.check(&["input"], &[])
    }

    fn command(&self, parameters: &Exchange) -> Option<String> {
        parameters.shown()
    }

    fn run(&self, cell: &Cell, parameters: Exchange) -> Result<Output> {
        Ok(Output::new(parameters.run(cell, &[("input", cell.gathered()?.frame)], &[])?))
    }
}
