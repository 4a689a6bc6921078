//! What a search proposes, and what it is told.

use std::fmt;

use crate::error::{Error, expect_count};
use crate::{Point, Settings};

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    /// A value for each objective, lower being better, and a margin for each limit, which is met
    /// at or above zero.
    Measured {
        objectives: Vec<f64>,
        margins: Vec<f64>,
    },
    /// The run was cut short. Each objective is at least its bound, where one is known.
    TimedOut {
        at_least: Vec<Option<f64>>,
    },
    Failed,
}

impl Outcome {
    /// The outcome of a search with one objective and no limits.
    pub fn value(value: f64) -> Self {
        Self::Measured { objectives: vec![value], margins: Vec::new() }
    }

    /// The objectives, if they were measured and every limit was met.
    pub fn feasible(&self) -> Option<&[f64]> {
        match self {
            Self::Measured { objectives, margins } if margins.iter().all(|&m| m >= 0.0) => {
                Some(objectives)
            }
            _ => None,
        }
    }

    pub(crate) fn is_measured(&self) -> bool {
        matches!(self, Self::Measured { .. })
    }

    pub(crate) fn check(&self, settings: &Settings) -> Result<(), Error> {
        let finite = |&value: &f64| value.is_finite().then_some(()).ok_or(Error::NotFinite(value));
        match self {
            Self::Measured { objectives, margins } => {
                expect_count("objectives", settings.objectives, objectives.len())?;
                expect_count("margins", settings.limits, margins.len())?;
                objectives.iter().chain(margins).try_for_each(finite)
            }
            Self::TimedOut { at_least } => {
                expect_count("bounds", settings.objectives, at_least.len())?;
                at_least.iter().flatten().try_for_each(finite)
            }
            Self::Failed => Ok(()),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Trial {
    pub point: Point,
    pub outcome: Outcome,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Proposal {
    pub point: Point,
    /// A row of the [`Table`](crate::Table) that holds the point.
    pub row: Option<usize>,
    pub reason: Reason,
    /// The median that the model expects of each objective. Empty if no model chose the point.
    pub predicted: Vec<f64>,
}

/// Why a point was proposed. Trials are indices into [`Search::trials`](crate::Search::trials).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    Random,
    /// It is the least like all earlier trials.
    Cover,
    /// It is among the best in related contexts.
    Related,
    /// No trial has met the limits yet, and this one is the most likely to.
    MeetLimits,
    /// It has the highest expected improvement.
    Improve,
    /// Little gain was expected, so it tries the most unfamiliar of the promising points.
    Explore,
    /// Little gain was expected, so it tries the most uncertain small change to the best trial.
    Challenge {
        trial: usize,
    },
    /// It is expected to add the most to the Pareto front.
    ExtendFront,
}

impl fmt::Display for Reason {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Random => "drawn at random",
            Self::Cover => "least like the earlier trials",
            Self::Related => "among the best in the related data",
            Self::MeetLimits => "most likely to meet the limits",
            Self::Improve => "highest expected improvement",
            Self::Explore => "promising, and unlike the earlier trials",
            Self::Challenge { .. } => "most uncertain small change to the best trial",
            Self::ExtendFront => "highest expected gain for the front",
        })
    }
}
