//! The SAT solver, for what needs no count: satisfiability, dead levels, and very large models.

use batsat::{Callbacks, ClauseKind, Lit, SolverInterface, SolverOpts, Var, lbool};

use super::Cnf;
use crate::error::{Result, refuse};
use crate::option::Literal;

/// The most conflicts for one question. Work is counted and never timed, so whether a model is
/// refused does not depend on the machine.
const MAX_CONFLICTS: u64 = if cfg!(test) { 1_000 } else { 1_000_000 };

/// Which value the solver tries first where it is free to choose.
#[derive(Clone, Copy)]
pub enum Phase {
    /// Off. No option of a solution can then be switched off without switching another on.
    Off,
    /// Either, from a seed.
    Random(u64),
    /// The one that it last had, in an order from a seed.
    Saved(u64),
}

/// The conflicts of the current question. The solver learns a clause from each.
#[derive(Default)]
struct Conflicts(u64);

impl Callbacks for Conflicts {
    fn on_start(&mut self) {
        self.0 = 0;
    }

    fn on_new_clause(&mut self, _: &[Lit], _: ClauseKind) {
        self.0 += 1;
    }

    fn stop(&self) -> bool {
        self.0 > MAX_CONFLICTS
    }
}

pub struct Solver<'a> {
    solver: batsat::Solver<Conflicts>,
    cnf: &'a Cnf,
    /// The options that rows hold, and that literals count their positions in.
    options: &'a [u32],
    levels: Vec<u32>,
}

impl<'a> Solver<'a> {
    pub fn new(cnf: &'a Cnf, options: &'a [u32], phase: Phase) -> Self {
        let mut settings = SolverOpts::default();
        if let Phase::Random(seed) | Phase::Saved(seed) = phase {
            // Its generator is multiplicative modulo 2^31 - 1.
            settings.random_seed = (1 + seed % ((1 << 31) - 2)) as f64;
            (settings.rnd_pol, settings.rnd_init_act) = (matches!(phase, Phase::Random(_)), true);
        }
        let mut solver = batsat::Solver::new(settings, Conflicts::default());
        let mut levels = vec![0; cnf.atoms.last().map_or(0, |&(option, _)| option as usize + 1)];
        for &(option, level) in &cnf.atoms {
            levels[option as usize] = level + 1;
            let first = match phase {
                Phase::Off => lbool::new(level == 0),
                Phase::Random(_) | Phase::Saved(_) => lbool::UNDEF,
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
    pub fn solve(&mut self, fixed: &[Literal]) -> Result<Option<Vec<u32>>> {
        let mut assumptions = Vec::with_capacity(fixed.len());
        for &literal in fixed {
            match (literal.level, literal.negated) {
                (Literal::NO_LEVEL, true) => {}
                (Literal::NO_LEVEL, false) => return Ok(None),
                _ => assumptions.push(self.lit(literal)),
            }
        }
        let answer = self.solver.solve_limited(&assumptions);
        if answer == lbool::FALSE {
            return Ok(None);
        }
        if answer != lbool::TRUE {
            refuse!(
                "the model is too hard for the SAT solver, which gave up at the limit of \
                 {MAX_CONFLICTS} conflicts";
                "simplify its constraints, or fix some of its options"
            );
        }
        let level = |(position, &option): (usize, &u32)| {
            let holds = |&level: &u32| {
                self.solver.value_lit(self.lit(Literal::is(position, level))) == lbool::TRUE
            };
            (0..self.levels[option as usize]).find(holds).expect("every option has a level")
        };
        Ok(Some(self.options.iter().enumerate().map(level).collect()))
    }

    /// After a question without an answer: whether that has to do with this one of its literals.
    pub fn is_to_blame(&self, literal: Literal) -> bool {
        self.solver.unsat_core_contains_var(self.lit(literal).var())
    }

    /// Rules out one row.
    pub fn forbid(&mut self, row: &[u32]) {
        let differs = |(position, &level)| self.lit(!Literal::is(position, level));
        let mut clause = row.iter().enumerate().map(differs).collect();
        self.solver.add_clause_reuse(&mut clause);
    }

    /// Sets `seen[position][level]` for every level that some valid row has.
    pub fn see_all_levels(&mut self, seen: &mut [Vec<bool>]) -> Result<()> {
        for position in 0..seen.len() {
            for level in 0..seen[position].len() {
                if !seen[position][level] {
                    let row =
                        self.solve(&[Literal::is(position, level as u32)])?.unwrap_or_default();
                    seen.iter_mut().zip(row).for_each(|(seen, level)| seen[level as usize] = true);
                }
            }
        }
        Ok(())
    }

    /// For each option, its level if all valid rows agree on it.
    pub fn fixed_levels(&mut self) -> Result<Vec<Option<u32>>> {
        let first = self.solve(&[])?.expect("a space is never empty");
        let mut fixed: Vec<Option<u32>> = first.into_iter().map(Some).collect();
        for position in 0..fixed.len() {
            let Some(level) = fixed[position] else { continue };
            let other = self.solve(&[!Literal::is(position, level)])?;
            for (fixed, level) in fixed.iter_mut().zip(other.unwrap_or_default()) {
                fixed.take_if(|fixed| *fixed != level);
            }
        }
        Ok(fixed)
    }
}

fn lit(variable: i32) -> Lit {
    Lit::new(Var::unsafe_from_idx(variable.unsigned_abs() - 1), variable > 0)
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use serde_json::json;

    use crate::{Coverage, Covering, Encoding, FeatureModel, Form, Sampler, Size, Space, Ties};

    /// Under `condition`, ten pigeons need a hole each, and there are nine.
    fn pigeons(condition: &str) -> FeatureModel {
        let holes = json!({"first": 1, "last": 9});
        let pigeons: serde_json::Map<_, _> =
            ('a'..='j').map(|name| (name.to_string(), holes.clone())).collect();
        let apart = |(a, b)| format!("{condition} => {a} != {b}");
        let constraints = pigeons.keys().tuple_combinations().map(apart).collect_vec();
        let model = json!({"options": ["hard", pigeons], "constraints": constraints});
        FeatureModel::from_native(&model).unwrap()
    }

    #[test]
    fn an_unanswered_question_is_an_error_and_never_a_no() {
        let encoding = Encoding::default();
        let space = Space::from_model(&pigeons("hard"), &[]).unwrap().without_diagram();
        let sampler = Sampler::new(&space, &encoding, &space.all_options());
        let errors = [
            pigeons("true").count().unwrap_err(),
            Space::from_model(&pigeons("true"), &[]).unwrap_err(),
            space.restrict(&knobwise_expr::Expr::name("hard")).unwrap_err(),
            Encoding::default().set(&space, 1, Form::Extremes).unwrap_err(),
            Sampler::new(&space, &encoding, &[0]).solver(Size::rows(2), 0).unwrap_err(),
            Sampler::new(&space, &encoding, &[0]).option_wise(Ties::First).unwrap_err(),
            sampler.covering(Covering::new(1, Coverage::All)).unwrap_err(),
            sampler.box_behnken().unwrap_err(),
        ];
        for error in errors {
            assert!(error.message.to_string().contains("too hard for the SAT solver"), "{error}");
        }
        assert_eq!(space.live_levels()[0], [0, 1]);
        assert_eq!(sampler.first_rows(Size::rows(3)).unwrap().rows.len(), 3);
    }
}
