//! Tests and effect sizes with a row for each pair of treatments.

use anyhow::Result;
use itertools::Itertools;
use knobwise_engine::{Cell, Declaration, Message, Method, Output, Param, Type, parameters};
use knobwise_frame::Column;
use knobwise_statistics::{Dominance, Observations, Paired};
use knobwise_wording::{self as wording, message, require};

use super::pairing::Pairing;
use super::sides::Sides;
use super::verdicts::{self, Verdicts};
use crate::analysis::results::{Columns, Compared, Comparison, Findings, Treatment};

const MOST_PAIRS: usize = 100_000;

parameters! {
    pub struct Pairwise {
        compared: Compared = Compared::contest(),
        against: Option<String> = Type::Text
            .about("Compares each treatment with this one alone, instead of with every other."),
    }

    pub struct UnpairedTests {
        shared: Pairwise = Pairwise::declared(),
        verdicts: Verdicts = Verdicts::declared(),
        alternative: Sides = sides(),
    }

    pub struct PairedTests {
        shared: Pairwise = Pairwise::declared(),
        verdicts: Verdicts = Verdicts::declared(),
        alternative: Sides = sides(),
        pair: Columns = Pairing::param(),
    }
}

fn sides() -> Param {
    Sides::param(
        "One-sided: whether `first` is less, or greater, than `second`. Without `against`, each pair is then tested both ways round.",
    )
}

type Pair<'a> = [(&'a Treatment, &'a Observations); 2];

/// Of one pair.
struct Effect {
    counts: [usize; 2],
    dominance: Option<Dominance>,
}

fn declare(name: &'static str, about: &'static str) -> Declaration {
    let columns = ["first", "second", "n_first", "n_second", "a12", "cliffs_delta", "magnitude"];
    super::declare().method(name, about).columns(&columns)
}

pub struct MannWhitney;

impl Method for MannWhitney {
    type Parameters = UnpairedTests;

    fn declaration(&self) -> Declaration {
        let about = "Whether two independent treatments differ, with effect sizes.";
        verdicts::declare(declare("mann-whitney", about)).by_default()
    }

    fn check(&self, parameters: &UnpairedTests) -> Result<(), Message> {
        parameters.shared.compared.check()
    }

    fn run(
        &self,
        cell: &Cell,
        UnpairedTests { shared, verdicts, alternative: sides }: UnpairedTests,
    ) -> Result<Output> {
        let comparison = Comparison::read(cell, shared.compared, None, &[])?;
        let pairs = pairs(&comparison, shared.against, sides)?;
        let effects = pairs.iter().map(Effect::unpaired).collect_vec();
        let outcomes = pairs
            .iter()
            .map(|[first, second]| Ok(sides.alternative().mann_whitney(first.1, second.1)));
        let columns = verdicts.columns(&outcomes.collect_vec(), effect_columns(&effects));
        let caption = verdicts.caption("Mann-Whitney tests", &comparison.subject())
            + &sides.caption("the first", "the second");
        Ok(findings(&comparison, &pairs, &effects, columns, caption)?.into_output(comparison.notes))
    }
}

pub struct Wilcoxon;

impl Method for Wilcoxon {
    type Parameters = PairedTests;

    fn declaration(&self) -> Declaration {
        let about = "The signed-rank test of two paired treatments, with paired effect sizes and the change in percent.";
        verdicts::declare(declare("wilcoxon", about)).columns(&["change"])
    }

    fn check(&self, parameters: &PairedTests) -> Result<(), Message> {
        parameters.shared.compared.check()
    }

    fn run(&self, cell: &Cell, parameters: PairedTests) -> Result<Output> {
        let PairedTests {
            shared: Pairwise { compared, against },
            verdicts,
            alternative: sides,
            pair,
        } = parameters;
        let comparison = Comparison::read(cell, compared, None, &pair)?;
        let (has_baseline, pairs) = (against.is_some(), pairs(&comparison, against, sides)?);
        let pairing = Pairing::new(&comparison, pair)?;
        let (mut outcomes, mut effects, mut changes) = (Vec::new(), Vec::new(), Vec::new());
        let mut unmatched = 0;
        for &[(first, _), (second, _)] in &pairs {
            let (matched, left_out) = pairing.matched(&[first, second]);
            unmatched += left_out;
            let paired = Paired { first: &matched[0], second: &matched[1] };
            outcomes.push(sides.alternative().wilcoxon(&paired.differences()));
            effects.push(Effect { counts: [matched[0].len(); 2], dominance: paired.dominance() });
            let reversed = Paired { first: paired.second, second: paired.first };
            changes.push(if has_baseline { reversed } else { paired }.change());
        }
        let mut columns = effect_columns(&effects);
        columns.push(Column::new("change", changes));
        let columns = verdicts.columns(&outcomes, columns);
        let caption = format!(
            "{} Effect sizes are within pairs, and the change is in percent of the {}.",
            verdicts.caption("Wilcoxon signed-rank tests", &comparison.subject())
                + &sides.caption("the first", "the second"),
            if has_baseline { "second" } else { "first" }
        );
        let notes = comparison.notes.iter().cloned().chain([pairing.note(unmatched)]).collect();
        Ok(findings(&comparison, &pairs, &effects, columns, caption)?.into_output(notes))
    }
}

pub struct EffectSizes {
    name: &'static str,
    about: &'static str,
}

pub const VARGHA_DELANEY: EffectSizes =
    EffectSizes { name: "vargha-delaney", about: "The effect sizes alone: A12 and Cliff's delta." };
pub const CLIFFS_DELTA: EffectSizes =
    EffectSizes { name: "cliffs-delta", about: "The same table as `vargha-delaney`." };

impl Method for EffectSizes {
    type Parameters = Pairwise;

    fn declaration(&self) -> Declaration {
        declare(self.name, self.about)
    }

    fn check(&self, parameters: &Pairwise) -> Result<(), Message> {
        parameters.compared.check()
    }

    fn run(&self, cell: &Cell, Pairwise { compared, against }: Pairwise) -> Result<Output> {
        let comparison = Comparison::read(cell, compared, None, &[])?;
        let pairs = pairs(&comparison, against, Sides::Two)?;
        let effects = pairs.iter().map(Effect::unpaired).collect_vec();
        let caption = format!("Effect sizes of {}.", comparison.subject());
        let findings = findings(&comparison, &pairs, &effects, effect_columns(&effects), caption)?;
        Ok(findings.into_output(comparison.notes))
    }
}

impl Effect {
    fn unpaired(&[(_, first), (_, second)]: &Pair) -> Self {
        Self {
            counts: [first.count(), second.count()],
            dominance: Some(Dominance::new(first, second)),
        }
    }
}

fn effect_columns(effects: &[Effect]) -> Vec<Column> {
    let dominances = || effects.iter().map(|effect| effect.dominance);
    vec![
        Column::new("a12", dominances().map(|each| each.map(Dominance::a12))),
        Column::new("cliffs_delta", dominances().map(|each| each.map(Dominance::cliffs_delta))),
        Column::new("magnitude", dominances().map(|each| Some(each?.magnitude().to_owned()))),
    ]
}

/// The names and counts of each pair, then `more`.
fn findings(
    comparison: &Comparison,
    pairs: &[Pair],
    effects: &[Effect],
    more: Vec<Column>,
    caption: String,
) -> Result<Findings> {
    let names = |side: usize| {
        pairs.iter().map(move |pair| comparison.treatment_names[pair[side].0.id].as_str())
    };
    let mut columns = vec![
        Column::new("first", names(0)),
        Column::new("second", names(1)),
        Column::new("n_first", effects.iter().map(|effect| effect.counts[0])),
        Column::new("n_second", effects.iter().map(|effect| effect.counts[1])),
    ];
    columns.extend(more);
    let rows = pairs.iter().map(|pair| pair[0].0.rows[0]).collect_vec();
    comparison.findings(&rows, false, columns, caption)
}

/// Block by block. The treatment `against` is the second of each pair.
fn pairs(comparison: &Comparison, against: Option<String>, sides: Sides) -> Result<Vec<Pair<'_>>> {
    let known = &comparison.treatment_names;
    let find = |name: String| {
        let id = known.iter().position(|treatment| *treatment == name);
        id.ok_or_else(|| {
            message!("against" => "`against` names no treatment `{name}`")
                .advise(wording::suggestion(&name, known))
        })
    };
    let baseline = against.map(find).transpose()?;
    let mut pairs = Vec::new();
    for block in &comparison.blocks {
        let observed = block.observed();
        let base = observed.iter().find(|(treatment, _)| Some(treatment.id) == baseline);
        for (position, &first) in observed.iter().enumerate() {
            match baseline {
                Some(id) => {
                    pairs.extend(base.filter(|_| first.0.id != id).map(|&second| [first, second]))
                }
                None => {
                    let earlier = if sides == Sides::Two { &[] } else { &observed[..position] };
                    let others = earlier.iter().chain(&observed[position + 1..]);
                    pairs.extend(others.map(|&second| [first, second]))
                }
            }
            require!(
                pairs.len() <= MOST_PAIRS,
                "against" => "there are over {MOST_PAIRS} pairs of treatments";
                "name one in `against`"
            );
        }
    }
    require!(
        !pairs.is_empty(),
        "compare" => "there are no two treatments to compare";
        "check `compare`, `within` and `where`"
    );
    Ok(pairs)
}
