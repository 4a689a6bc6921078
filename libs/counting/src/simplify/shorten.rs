//! Drops the clauses and literals that follow from the others.

use super::{ALLOWANCE, Formula};
use crate::Lit;
use crate::lists::Lists;
use crate::propagate::Propagator;

impl Formula {
    /// Drops clauses and literals that propagation shows to be needless. Says whether a clause
    /// has become shorter.
    pub(super) fn shorten(&mut self, propagator: &mut Propagator, has_no_cycle: bool) -> bool {
        let mut kept =
            direct_implications(&propagator.implied, if has_no_cycle { ALLOWANCE } else { 0 });
        let (mut has_shortened, mut needed, end) =
            (false, Vec::new(), propagator.steps + ALLOWANCE);
        for (index, clause) in self.clauses.iter().filter(|clause| clause.len() > 2).enumerate() {
            if propagator.steps > end {
                kept.push(clause);
                continue;
            }
            propagator.set_used(index, false);
            let mut follows = falsify(propagator, clause.iter(), &mut needed);
            if !follows {
                follows = falsify(propagator, needed.clone().iter().rev(), &mut needed);
                needed.reverse();
            }
            if !follows {
                propagator.set_used(index, true);
                has_shortened |= needed.len() < clause.len();
                kept.push(&needed);
            }
        }
        self.clauses = kept;
        has_shortened
    }
}

/// Makes the literals of a clause false in turn, and says whether the other clauses prevent it.
/// `needed` gets those that were not false already.
fn falsify<'a>(
    propagator: &mut Propagator,
    mut clause: impl Iterator<Item = &'a Lit>,
    needed: &mut Vec<Lit>,
) -> bool {
    needed.clear();
    let follows = clause.any(|&literal| {
        if !propagator.is_open(literal.variable()) {
            return propagator.holds(literal);
        }
        needed.push(literal);
        propagator.decide(!literal).is_err()
    });
    propagator.undo_to(0);
    follows
}

/// The clauses of two literals, without those that a chain of others implies, as far as `steps` go.
fn direct_implications(implied: &Lists<Lit>, mut steps: u64) -> Lists<Lit> {
    let (mut kept, mut reached_from, mut pending) =
        (Lists::default(), vec![None; implied.len()], Vec::new());
    for (from, direct) in (0..).map(Lit).zip(implied.iter()) {
        if direct.len() > 1 && steps > 0 {
            pending.extend(direct);
        }
        while let Some(literal) = pending.pop() {
            let next: &[Lit] = &implied[Lit::index(literal)];
            steps = steps.saturating_sub(1 + next.len() as u64);
            pending.extend(
                next.iter().filter(|next| reached_from[next.index()].replace(from) != Some(from)),
            );
        }
        for &to in direct.iter().filter(|to| !from < **to && reached_from[to.index()] != Some(from))
        {
            kept.push(&[!from, to]);
        }
    }
    kept
}
