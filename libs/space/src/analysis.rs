//! What a model's rules imply for its options.

use foldhash::HashSet;
use num_bigint::BigUint;
use num_traits::ToPrimitive;

use crate::error::Result;
use crate::logic::Phase;
use crate::option::Literal;
use crate::projection::Effort;
use crate::{FeatureModel, Space};

/// Options are named as in the model, and stand in its order.
#[derive(Clone, Debug, PartialEq)]
pub struct Analysis {
    pub options: usize,
    /// The valid configurations, or why they have no count.
    pub count: Result<BigUint>,
    /// Never on. A value that an option never has is written `threads = 1`.
    pub dead: Vec<String>,
    /// Always on. A value that an option always has is written likewise.
    pub core: Vec<String>,
    /// Not mandatory, but on whenever their parent is.
    pub falsely_optional: Vec<String>,
    /// If the model is contradictory: rules that cannot hold together, none of them needless.
    pub conflict: Vec<String>,
    /// Empty without a count, and for a model with ranges.
    pub shares: Vec<Share>,
}

/// A switch or a value, and the share of the valid configurations that have it.
pub type Share = (String, f64);

impl FeatureModel {
    pub fn analyse(&self) -> Result<Analysis> {
        let space = Space::unchecked(self, self.lower(&[])?);
        let options = self.nodes.len();
        let (dead, core, falsely_optional, conflict, shares) = Default::default();
        let count = Ok(BigUint::ZERO);
        let mut found = Analysis { options, count, dead, core, falsely_optional, conflict, shares };
        if !space.is_satisfiable()? {
            return Ok(Analysis { conflict: space.conflict()?, ..found });
        }
        found.count = space.exact_count();
        let listed = if space.has_ranges() { &space.pieces().space } else { &space };
        let whole = listed.project(&listed.all_options());
        let effort = if found.count.is_ok() { Effort::Full } else { Effort::Quick };
        let counts = whole.any_compiled(effort).ok().map(|valid| valid.level_counts());
        if let (Some(counts), false) = (&counts, space.has_ranges()) {
            found.shares = space.shares_of(counts);
        }

        let (live, mut optional) = (listed.exact_live_levels()?, Vec::new());
        for (index, node) in self.nodes.iter().enumerate() {
            let (option, name) = (&listed.options()[index], &node.option.name);
            let on = live[index].iter().filter(|&&level| option.is_on(level)).count();
            if on == 0 {
                found.dead.push(name.clone());
                continue;
            }
            if option.is_switch() || option.off.is_some() {
                found.core.extend((on == live[index].len()).then(|| name.clone()));
                // Bare clauses call no option optional.
                optional.extend(
                    (!node.mandatory && option.when.is_none() && self.clauses.is_none())
                        .then_some(index),
                );
            }
            if !option.is_switch() && node.option.range().is_none() {
                let dead =
                    option.on_levels().filter(|level| live[index].binary_search(level).is_err());
                found.dead.extend(dead.map(|level| listed.setting(index, level)));
                found.core.extend(
                    (live[index].len() == 1).then(|| listed.setting(index, live[index][0])),
                );
            }
        }
        let forced = self.following_their_parents(listed, optional, counts)?;
        found.falsely_optional = forced.into_iter().map(|node| self.name_of(node).into()).collect();
        Ok(found)
    }

    /// Those of `nodes` that are on whenever their parent is.
    fn following_their_parents(
        &self,
        space: &Space,
        mut nodes: Vec<usize>,
        counts: Option<Vec<Vec<BigUint>>>,
    ) -> Result<Vec<usize>> {
        let on = |node: usize| space.options()[node].on(node);
        let parent_on =
            |node: usize| self.nodes[node].parent.map_or(!Literal::is(0, Literal::NO_LEVEL), on);
        if let Some(counts) = counts {
            let count = |literal: Literal| -> BigUint {
                let levels = (0..).zip(&counts[literal.position]);
                levels.filter(|&(level, _)| literal.admits(level)).map(|(_, count)| count).sum()
            };
            nodes.retain(|&node| count(on(node)) == count(parent_on(node)));
            return Ok(nodes);
        }
        let (whole, mut free) = (space.project(&space.all_options()), HashSet::<usize>::default());
        let mut solver = whole.solver(Phase::Random(0));
        for &node in &nodes {
            if !free.contains(&node)
                && let Some(row) = solver.solve(&[parent_on(node), !on(node)])?
            {
                free.extend(
                    nodes.iter().filter(|&&it| parent_on(it).holds(&row) && !on(it).holds(&row)),
                );
            }
        }
        Ok(nodes.iter().copied().filter(|node| !free.contains(node)).collect())
    }
}

impl Space {
    fn setting(&self, option: usize, level: u32) -> String {
        match &self.options()[option] {
            option if option.is_switch() => option.name.clone(),
            option => format!("{} = {}", option.name, option.text(level)),
        }
    }

    /// Those of every switch and of every other value that is not off. The space has no range.
    #[doc(hidden)]
    pub fn shares(&self) -> Result<Vec<Share>> {
        let whole = self.project(&self.all_options());
        Ok(self.shares_of(&whole.any_compiled(Effort::Full)?.level_counts()))
    }

    /// From the counts of each option's levels.
    fn shares_of(&self, counts: &[Vec<BigUint>]) -> Vec<Share> {
        let total: BigUint = counts[0].iter().sum();
        let mut shares = Vec::new();
        for (index, (option, counts)) in self.options().iter().zip(counts).enumerate() {
            for level in (0..option.levels()).filter(|&level| option.is_on(level)) {
                let share = counts.get(level as usize).map_or(0.0, |count| ratio(count, &total));
                shares.push((self.setting(index, level), share));
            }
        }
        shares
    }
}

/// Either may be too large for a float.
fn ratio(part: &BigUint, whole: &BigUint) -> f64 {
    let [(part, low), (whole, high)] = [part, whole].map(|number| {
        let dropped = number.bits().saturating_sub(64);
        ((number >> dropped).to_f64().expect("it fits a word"), dropped as i32)
    });
    libm::scalbn(part / whole, low - high)
}
