//! The functions that only the formula of a new column has. They are evaluated over whole tables.

/// All but the last two look at the other rows of a row's group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tabular {
    Count,
    Sum,
    Mean,
    Sd,
    Min,
    Median,
    Max,
    Quantile,
    First,
    Last,
    Rank,
    Previous,
    If,
    Empty,
}

impl Tabular {
    pub(crate) const ALL: [Self; 14] = {
        use Tabular::*;
        [Count, Sum, Mean, Sd, Min, Median, Max, Quantile, First, Last, Rank, Previous, If, Empty]
    };

    pub fn name(self) -> &'static str {
        [
            "count", "sum", "mean", "sd", "min", "median", "max", "quantile", "first", "last",
            "rank", "previous", "if", "empty",
        ][self as usize]
    }

    /// Whether it has one value for a whole group.
    pub fn is_statistic(self) -> bool {
        !matches!(self, Self::Rank | Self::Previous | Self::If | Self::Empty)
    }

    pub fn reads_group(self) -> bool {
        !matches!(self, Self::If | Self::Empty)
    }
}
