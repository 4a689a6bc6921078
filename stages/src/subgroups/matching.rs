//! `match`: pairs found subgroups with reference subgroups, one to one.

use anyhow::Result;
use fixedbitset::FixedBitSet;
use knobwise_discovery::{Assignment, Histogram, pair_up};
use knobwise_engine::{
    Artifact, Cell, Declaration, Decode, Group, Handle, Kind, Loader, Method, Output, Parameters,
    Registry, Type, choice, parameters,
};
use knobwise_frame::{Column, Frame};
use knobwise_wording::require;
use serde::{Deserialize, Serialize};

use crate::data::dataset::{DATA, Dataset, Measured};
use crate::subgroups::discover::{SUBGROUPS, Subgroups};

pub static MATCHES: Kind = Kind::of::<Matches>("match").with_row_key("subgroup");

static DISCOVERED: [&Kind; 1] = [&SUBGROUPS];
static PLANTED: [&Kind; 1] = [&DATA];

pub fn register(registry: &mut Registry) {
    registry.add(Match::Discovered).add(Match::Planted);
}

#[derive(Serialize, Deserialize)]
pub struct Matches {
    /// How many there are, matched or not.
    pub references: usize,
    /// On how many rows the rules were compared.
    pub rows: usize,
    pub pairs: Vec<Pair>,
}

#[derive(Serialize, Deserialize)]
pub struct Pair {
    subgroup: usize,
    reference: usize,
    pub precision: f64,
    pub recall: f64,
    pub f1: f64,
    pub delta_wkl: f64,
}

choice! {
    enum ComparedRows { Sample = "sample", All = "all" }
}

parameters! {
    struct Matching {
        rows: ComparedRows = ComparedRows::TYPE
            .about("The rows on which rules are compared: the measured ones that the subgroups were found from, or all of the data.")
            .default("sample"),
        assignment: Assignment = Type::Choice(&["greedy", "optimal"])
            .about("With `greedy`, each subgroup in the order found takes the best reference left. `optimal` gives the highest sum of F1.")
            .default("greedy"),
    }
}

/// Where the references come from.
enum Match {
    Discovered,
    Planted,
}

impl Method for Match {
    type Parameters = Matching;

    fn declaration(&self) -> Declaration {
        let (about, references) = match self {
            Self::Discovered => (
                "Pairs found subgroups with reference subgroups, one to one, by the F1 of their rows.",
                &DISCOVERED,
            ),
            Self::Planted => {
                ("Pairs found subgroups with those that `synthesize` planted.", &PLANTED)
            }
        };
        Declaration::new("match", about)
            .input(&DISCOVERED)
            .input(references)
            .output(&MATCHES)
            .columns(&["subgroup", "reference", "precision", "recall", "f1", "delta_wkl"])
    }

    fn parameters(&self) -> Group {
        match self {
            Self::Discovered => Matching::declared(),
            // Greedily, the first subgroup would take a lone reference however badly it fits.
            Self::Planted => Matching::declared().with("assignment", |it| it.default("optimal")),
        }
    }

    fn run(&self, cell: &Cell, Matching { rows, assignment }: Matching) -> Result<Output> {
        let found = cell.input::<Subgroups>(0)?;
        let dataset = found.dataset();
        let rows = match rows {
            ComparedRows::All => dataset.all_rows(),
            ComparedRows::Sample => dataset.measured_rows()?,
        };
        let table = dataset.take_for_rules(rows, found.encoding())?;
        let references = match self {
            Self::Discovered => discovered(&*cell.input(1)?, &found, &table)?,
            Self::Planted => planted(&cell.input(1)?, dataset, &table)?,
        };
        let members = found.members(&table.features)?;
        let histogram = Histogram::new(&table.target, found.weighting().bins);
        let wkl = |rows| histogram.divergence(rows, found.weighting().gamma).wkl;
        let pairs = pair_up(&members, &references, assignment).into_iter().map(|pair| Pair {
            subgroup: pair.found,
            reference: pair.reference,
            precision: pair.agreement.precision,
            recall: pair.agreement.recall,
            f1: pair.agreement.f1,
            delta_wkl: (wkl(&members[pair.found]) - wkl(&references[pair.reference])).abs(),
        });
        Ok(Output::new(Matches {
            references: references.len(),
            rows: table.rows.len(),
            pairs: pairs.collect(),
        }))
    }
}

fn of_same_data(one: &Handle<Dataset>, other: &Handle<Dataset>) -> bool {
    Dataset::origin(one).digest() == Dataset::origin(other).digest()
}

/// The rows of `table`, which is from the dataset of `found`, that each reference rule selects.
fn discovered(
    references: &Subgroups,
    found: &Subgroups,
    table: &Measured,
) -> Result<Vec<FixedBitSet>> {
    let columns = |subgroups: &Subgroups| {
        let space = subgroups.dataset().space();
        subgroups.encoding().rule_columns(space, &space.all_options())
    };
    if columns(references) == columns(found) {
        return references.members(&table.features);
    }
    require!(
        of_same_data(references.dataset(), found.dataset()),
        "the references are from other data, whose options or their values differ";
        "match subgroups of the same data, or give both the same `model` and encoding"
    );
    let theirs = references.dataset().take_for_rules(table.rows.clone(), references.encoding())?;
    references.members(&theirs.features)
}

fn planted(
    truth: &Handle<Dataset>,
    dataset: &Handle<Dataset>,
    table: &Measured,
) -> Result<Vec<FixedBitSet>> {
    let planted = truth.data().planted();
    require!(
        !planted.is_empty(),
        "the second input is data without planted subgroups";
        "give a `discover` step as the reference, or plant some with `synthesize`"
    );
    require!(
        of_same_data(truth, dataset),
        "the subgroups were not found in the data that the references were planted in";
        "check `from`"
    );
    let among_rows = |members: &[u32]| {
        members.iter().filter_map(|row| table.rows.binary_search(row).ok()).collect()
    };
    Ok(planted.iter().map(|planted| among_rows(&planted.members)).collect())
}

impl Artifact for Matches {
    fn encode(&self) -> Vec<u8> {
        postcard::to_stdvec(self).expect("matches serialize")
    }

    fn frame(&self) -> Result<Frame> {
        let pairs = || self.pairs.iter();
        Ok(Frame::new(vec![
            Column::new("subgroup", pairs().map(|pair| pair.subgroup as i64 + 1)),
            Column::new("reference", pairs().map(|pair| pair.reference as i64 + 1)),
            Column::new("precision", pairs().map(|pair| pair.precision)),
            Column::new("recall", pairs().map(|pair| pair.recall)),
            Column::new("f1", pairs().map(|pair| pair.f1)),
            Column::new("delta_wkl", pairs().map(|pair| pair.delta_wkl)),
        ])?)
    }
}

impl Decode for Matches {
    const TAG: &'static str = "match";

    fn decode(bytes: &[u8], _: &Loader) -> Result<Self> {
        Ok(postcard::from_bytes(bytes)?)
    }
}
