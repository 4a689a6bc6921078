//! `discover` by a search over intervals.

use knobwise_discovery::{Consensus, Direction, Discoverer, Quality, Search};
use knobwise_engine::{Declaration, Type, choice, parameters};
use knobwise_wording::{Message, refuse};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::method::{DiscoveryMethod, Shared};

choice! {
    enum QualityName { Kl = "kl", MeanShift = "mean-shift", MannWhitney = "mann-whitney" }
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Width {
    Rules(usize),
    All(IgnoredAny),
}

parameters! {
    pub(super) struct Searching {
        shared: Shared = Shared::declared(),
        quality: QualityName = QualityName::TYPE
            .about("What is exceptional: a distribution that differs in any way, a shifted mean, or shifted ranks.")
            .default("kl"),
        direction: Direction = Type::Choice(&["both", "higher", "lower"])
            .about("The shifts that `mean-shift` and `mann-whitney` look for.")
            .default("both"),
        depth: usize = Type::Integer { min: 1, max: 32 }
            .about("The most conditions of a rule.")
            .default(Search::default().depth),
        width: Width = Type::Integer { min: 1, max: 1000 }
            .or(Type::Choice(&["all"]))
            .about("The rules of each length that the beam keeps. `all` makes the search exhaustive.")
            .default(Search::default().width),
        min_support: f64 = Type::number(0.0..1.0)
            .about("The least share of the rows in a subgroup.")
            .default(Search::default().min_support),
        max_overlap: f64 = Type::number(0.0..=1.0)
            .about("The highest Jaccard index of two subgroups.")
            .default(Search::default().max_overlap),
        novelty: bool = Type::Bool
            .about("Whether a subgroup is scored only on what the earlier ones leave unexplained.")
            .default(Search::default().novelty),
        cuts: usize = Type::Integer { min: 1, max: 127 }
            .about("The most places at which an option is cut. One with more values is cut at quantiles.")
            .default(Search::default().cuts),
    }
}

impl DiscoveryMethod for Searching {
    const EXCLUDES_CHANCE: bool = true;

    fn declare(shared: Declaration) -> Declaration {
        shared
            .method("search", "Beam or exhaustive search over intervals of the options, for rules that exceed chance. It is deterministic: the seed only draws the `resamples`.")
            .by_default()
            .version(9)
    }

    fn shared(&self) -> &Shared {
        &self.shared
    }

    fn consensus(&self) -> Option<Consensus> {
        Some(Consensus { subgroups: self.shared.subgroups, max_overlap: self.max_overlap })
    }

    fn build(&self, is_smooth: bool) -> Result<Box<dyn Discoverer>, Message> {
        let quality = match (self.quality, self.direction) {
            (QualityName::MeanShift, direction) => Quality::MeanShift(direction),
            (QualityName::MannWhitney, direction) => Quality::MannWhitney(direction),
            (QualityName::Kl, Direction::Both) => Quality::Kl,
            (QualityName::Kl, _) => refuse!(
                "direction" => "the quality `kl` has no direction";
                "set `quality` to `mean-shift` or `mann-whitney`"
            ),
        };
        Ok(Box::new(Search {
            subgroups: self.shared.subgroups,
            quality,
            gamma: self.shared.weighting.gamma,
            depth: self.depth,
            width: match self.width {
                Width::Rules(rules) => Some(rules),
                Width::All(_) => None,
            },
            min_support: self.min_support,
            max_overlap: self.max_overlap,
            novelty: self.novelty,
            cuts: self.cuts,
            // A prediction is smoother than measurements, so it splits too readily.
            naming_weight: if is_smooth { 2.0 } else { 1.0 },
            ..Search::default()
        }))
    }
}
