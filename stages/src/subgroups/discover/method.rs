//! What the methods of discovery share, and what each has of its own.

use knobwise_discovery::{Consensus, Discoverer};
use knobwise_engine::{Declaration, Param, Parameters, Type, parameters};
use knobwise_wording::Message;

parameters! {
    /// How `kl` and `wkl` are taken.
    #[derive(Clone, Copy)]
    pub struct Weighting {
        pub gamma: f64 = Type::number(0.0..=1.0)
            .about("The weight of a subgroup's size, in `wkl` and in the method's objective. Higher values favour larger subgroups.")
            .default(0.3),
        pub bins: usize = Type::Integer { min: 2, max: 10_000 }
            .about("The bins of equal frequency behind the reported `kl` and `wkl`.")
            .default(16),
    }

    pub(super) struct Shared {
        pub subgroups: usize = Type::Integer { min: 1, max: 100 }
            .about("The most subgroups to find.")
            .default(5),
        pub weighting: Weighting = Weighting::declared(),
        pub resamples: usize = Type::Integer { min: 0, max: 10_000 }
            .about("Repeats the discovery on this many bootstrap samples, and reports as `stability` the share that finds each subgroup again.")
            .default(0),
        pub seed: u64 = Param::seed(),
    }
}

/// The parameters of one method of discovery.
pub(super) trait DiscoveryMethod: Parameters {
    /// Whether it reports only what exceeds chance. If not, a column says which rules do.
    const EXCLUDES_CHANCE: bool;

    /// Adds its name and version to what all methods share.
    fn declare(shared: Declaration) -> Declaration;

    fn shared(&self) -> &Shared;

    /// Present if it is steady enough to be run on each plausible table of a prediction.
    fn consensus(&self) -> Option<Consensus> {
        None
    }

    /// Fails if parameters do not go together. A bare prediction `is_smooth`: it has no noise.
    fn build(&self, is_smooth: bool) -> Result<Box<dyn Discoverer>, Message>;
}
