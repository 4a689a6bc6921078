//! The findings of each stage in sentences. A declaration names its own with `told`. Gates and the
//! rules that changed store their words, in `changes/account.rs`.

mod comparisons;
mod effects;
mod measurements;
mod phrases;
mod rankings;
mod recommendations;
mod scores;
mod searches;
mod subgroups;
mod tests;

use knobwise_engine::Teller;

pub(crate) use effects::explained_target;

pub(crate) const COMPARISON: Teller = Teller::Cell(comparisons::tell);
pub(crate) const EFFECTS: Teller = Teller::Cell(effects::of_measurements);
pub(crate) const IMPORTANCE: Teller = Teller::Cell(effects::of_model);
pub(crate) const MEASUREMENTS: Teller = Teller::Cell(measurements::tell);
pub(crate) const RANKING: Teller = Teller::Cell(rankings::tell);
pub(crate) const RECOMMENDATION: Teller = Teller::Cell(recommendations::tell);
pub(crate) const SCORES: Teller = Teller::Step(scores::tell);
pub(crate) const SEARCH: Teller = Teller::Cell(searches::tell);
pub(crate) const SUBGROUPS: Teller = Teller::Cell(subgroups::tell);
pub(crate) const TEST: Teller = Teller::Cell(tests::tell);
