use knobwise_discovery::{Direction, Quality, Search};
use knobwise_engine::{Arguments, Message, Param, Type};

use super::DiscoveryMethod;

pub(super) const METHOD: DiscoveryMethod = DiscoveryMethod {
    declare: |shared| {
        let default = Search::default();
        shared
            .method("search", "Beam or exhaustive search over intervals of the options, for rules that exceed chance. It is deterministic: the seed only draws the `resamples`.")
            .by_default()
            .version(2)
            .params([
                Param::new(
                    "quality",
                    Type::Choice(&["kl", "mean-shift", "mann-whitney"]),
                    "What is exceptional: a distribution that differs in any way, a shifted mean, or shifted ranks.",
                )
                .default("kl"),
                Param::new("direction", Type::Choice(&["both", "higher", "lower"]), "The shifts that `mean-shift` and `mann-whitney` look for.")
                    .default("both"),
                Param::new("depth", Type::Integer { min: 1, max: 32 }, "The most conditions of a rule.").default(default.depth),
                Param::new(
                    "width",
                    Type::Integer { min: 1, max: 1000 }.or(Type::Choice(&["all"])),
                    "The rules of each length that the beam keeps. `all` makes the search exhaustive.",
                )
                .default(default.width),
                Param::new("min_support", Type::number(0.0..1.0), "The least share of the rows in a subgroup.").default(default.min_support),
                Param::new("max_overlap", Type::number(0.0..=1.0), "The highest Jaccard index of two subgroups.").default(default.max_overlap),
                Param::new("novelty", Type::Bool, "Whether a subgroup is scored only on what the earlier ones leave unexplained.").default(default.novelty),
                Param::new(
                    "cuts",
                    Type::Integer { min: 1, max: 127 },
                    "The most places at which an option is cut. One with more values is cut at quantiles.",
                )
                .default(default.cuts),
            ])
    },
    excludes_chance: true,
    build: |params, is_predicted| {
        Ok(Box::new(Search {
            subgroups: params.get("subgroups"),
            quality: quality(params)?,
            gamma: params.get("gamma"),
            depth: params.get("depth"),
            width: params.value("width").as_u64().map(|width| width as usize),
            min_support: params.get("min_support"),
            max_overlap: params.get("max_overlap"),
            novelty: params.get("novelty"),
            cuts: params.get("cuts"),
            // A prediction is smoother than measurements, so it splits too readily.
            naming_weight: if is_predicted { 2.0 } else { 1.0 },
            ..Search::default()
        }))
    },
};

fn quality(params: &Arguments) -> Result<Quality, Message> {
    let direction = match params.value("direction").as_str() {
        Some("higher") => Direction::Higher,
        Some("lower") => Direction::Lower,
        _ => Direction::Both,
    };
    match params.value("quality").as_str() {
        Some("mean-shift") => Ok(Quality::MeanShift(direction)),
        Some("mann-whitney") => Ok(Quality::MannWhitney(direction)),
        _ if direction == Direction::Both => Ok(Quality::Kl),
        _ => Err(Message::new(
            "the quality `kl` has no direction; set `quality` to `mean-shift` or `mann-whitney`",
        )
        .about("direction")),
    }
}
