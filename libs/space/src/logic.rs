//! What makes a configuration valid, as one circuit. Row checks, decision diagrams, the SAT solver
//! and the model writers all read that circuit, so each construct is translated only once.

mod bounds;
mod builder;
mod circuit;
mod cnf;
mod sat;
mod symbolic;

pub(crate) use builder::Builder;
pub(crate) use circuit::{Circuit, Gate, Wire};
pub(crate) use cnf::Cnf;
pub(crate) use sat::{Phase, Solver};
pub(crate) use symbolic::Term;
