//! A configuration space on its own, outside any study.

use std::sync::Arc;

use anyhow::Result;
use knobwise_cache::Digest;
use knobwise_space::{BigUint, FeatureModel};
use knobwise_stages::configuration::{Configuration, levels_of};

/// The options of a feature model, and which of their combinations are valid.
pub struct Space {
    model: FeatureModel,
    pub(crate) valid: Arc<knobwise_space::Space>,
    pub(crate) digest: Digest,
}

impl Space {
    /// Reads a model in any supported format. A contradictory one is an error.
    pub fn read(bytes: &[u8]) -> Result<Self> {
        let model = FeatureModel::read(bytes)?;
        let valid = Arc::new(knobwise_space::Space::from_model(&model, &[])?);
        Ok(Self { model, valid, digest: Digest::of(bytes) })
    }

    /// The exact number of valid configurations.
    pub fn count(&self) -> Result<BigUint> {
        Ok(self.valid.exact_count()?)
    }

    /// The name of each option, and its values for people to read. A switch has none to list.
    pub fn options(&self) -> Vec<(String, String)> {
        self.valid.options().iter().map(|option| (option.name.clone(), option.describe())).collect()
    }

    /// The error says why the configuration is not valid. What it leaves out is off or inactive.
    pub fn check(&self, configuration: &Configuration) -> Result<()> {
        let Err(error) = levels_of(&self.valid, configuration) else { return Ok(()) };
        // A range holds more values than are ever drawn.
        let of_range = |(index, option): (u32, &knobwise_space::ConfigOption)| {
            let value = option.range().and(configuration.get(&option.name))?.as_f64()?;
            Some((index, vec![value]))
        };
        let values: Vec<_> = (0..).zip(self.valid.options()).filter_map(of_range).collect();
        if values.is_empty() {
            return Err(error);
        }
        let finer = knobwise_space::Space::from_model(&self.model, &[])?.with_values(values);
        levels_of(&finer, configuration).map(drop)
    }
}
