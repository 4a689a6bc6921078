//! The SAT solver, for what needs no count: satisfiability, dead levels, and very large models.

use batsat::{BasicSolver, Lit, SolverInterface, SolverOpts, Var, lbool};

use super::Cnf;
use crate::option::Literal;

/// Which value the solver tries first where it is free to choose.
#[derive(Clone, Copy)]
pub enum Phase {
    /// Off. No option of a solution can then be switched off without switching another on.
    Off,
    /// Either, from a seed.
    Random(u64),
}

pub struct Solver<'a> {
    solver: BasicSolver,
    cnf: &'a Cnf,
    /// The options that rows hold, and that literals count their positions in.
    options: &'a [u32],
    levels: Vec<u32>,
}

impl<'a> Solver<'a> {
    pub fn new(cnf: &'a Cnf, options: &'a [u32], phase: Phase) -> Self {
        let mut settings = SolverOpts::default();
        if let Phase::Random(seed) = phase {
            // Its generator is multiplicative modulo 2^31 - 1.
            settings.random_seed = (1 + seed % ((1 << 31) - 2)) as f64;
            (settings.rnd_pol, settings.rnd_init_act) = (true, true);
        }
        let mut solver = BasicSolver::new(settings, Default::default());
        let mut levels = vec![0; cnf.atoms.last().map_or(0, |&(option, _)| option as usize + 1)];
        for &(option, level) in &cnf.atoms {
            levels[option as usize] = level + 1;
            let first = match phase {
                Phase::Off => lbool::new(level == 0),
                Phase::Random(_) => lbool::UNDEF,
            };
            solver.new_var(first, true);
        }
        // Helpers follow from the atoms, and deciding one could switch an option on needlessly.
        for _ in cnf.atoms.len()..cnf.variables {
            solver.new_var(lbool::UNDEF, false);
        }
        for clause in &cnf.clauses {
            solver.add_clause_reuse(&mut clause.iter().map(|&variable| lit(variable)).collect());
        }
        Self { solver, cnf, options, levels }
    }

    fn lit(&self, literal: Literal) -> Lit {
        let variable = self.cnf.variable(self.options[literal.position] as usize, literal.level);
        lit(if literal.negated { -variable } else { variable })
    }

    /// A valid row in which all of `fixed` hold.
    pub fn solve(&mut self, fixed: &[Literal]) -> Option<Vec<u32>> {
        let mut assumptions = Vec::with_capacity(fixed.len());
        for &literal in fixed {
            match (literal.level, literal.negated) {
                (Literal::NO_LEVEL, true) => {}
                (Literal::NO_LEVEL, false) => return None,
                _ => assumptions.push(self.lit(literal)),
            }
        }
        if self.solver.solve_limited(&assumptions) != lbool::TRUE {
            return None;
        }
        let level = |(position, &option): (usize, &u32)| {
            let holds = |&level: &u32| {
                self.solver.value_lit(self.lit(Literal::is(position, level))) == lbool::TRUE
            };
            (0..self.levels[option as usize]).find(holds).expect("every option has a level")
        };
        Some(self.options.iter().enumerate().map(level).collect())
    }

    /// Rules out one row.
    pub fn forbid(&mut self, row: &[u32]) {
        let differs = |(position, &level)| self.lit(!Literal::is(position, level));
        let mut clause = row.iter().enumerate().map(differs).collect();
        self.solver.add_clause_reuse(&mut clause);
    }

    /// Sets `seen[position][level]` for every level that some valid row has.
    pub fn see_all_levels(&mut self, seen: &mut [Vec<bool>]) {
        for position in 0..seen.len() {
            for level in 0..seen[position].len() {
                if !seen[position][level] {
                    let row =
                        self.solve(&[Literal::is(position, level as u32)]).unwrap_or_default();
                    seen.iter_mut().zip(row).for_each(|(seen, level)| seen[level as usize] = true);
                }
            }
        }
    }

    /// For each option, its level if all valid rows agree on it.
    pub fn fixed_levels(&mut self) -> Vec<Option<u32>> {
        let first = self.solve(&[]).expect("a space is never empty");
        let mut fixed: Vec<Option<u32>> = first.into_iter().map(Some).collect();
        for position in 0..fixed.len() {
            let other =
                fixed[position].and_then(|level| self.solve(&[!Literal::is(position, level)]));
            for (fixed, level) in fixed.iter_mut().zip(other.unwrap_or_default()) {
                fixed.take_if(|fixed| *fixed != level);
            }
        }
        fixed
    }
}

fn lit(variable: i32) -> Lit {
    Lit::new(Var::unsafe_from_idx(variable.unsigned_abs() - 1), variable > 0)
}
