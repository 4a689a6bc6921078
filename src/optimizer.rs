//! A search whose trials the caller makes, and which a cache can keep.

use std::path::Path;

use anyhow::Result;
use knobwise_cache::{Access, Cache, Key};
use knobwise_engine::Provenance;
use knobwise_stages::configuration::Configuration;
use knobwise_stages::optimization::{Asking, Findings, Outcome, Told};
use knobwise_wording::require;
use serde_json::{Map, Value};

use crate::space::Space;

/// The search of the `optimize` stage, by ask and tell.
///
/// ```
/// use knobwise::{Optimizer, Outcome, Space};
///
/// let space = Space::read(b"options: {threads: [1, 2, 4, 8]}")?;
/// let mut optimizer = Optimizer::new(&space, Default::default())?;
/// while let Some(configuration) = optimizer.ask()? {
///     let threads = configuration["threads"].as_f64().unwrap();
///     optimizer.tell(&configuration, Outcome::Value(16.0 / threads + threads))?;
/// }
/// let findings = optimizer.findings()?;
/// assert_eq!(findings.configurations[findings.winner.unwrap()]["threads"], 4);
/// # anyhow::Ok(())
/// ```
pub struct Optimizer {
    search: Asking,
    ledger: Option<Ledger>,
}

/// The trials of one search, each an observation under its number.
struct Ledger {
    cache: Cache,
    identity: String,
    kept: usize,
}

impl Optimizer {
    /// `parameters` are those of the stage that say what is asked: `method`, `minimize`, `maximize`,
    /// `subject_to`, `baseline` and `seed`. Without an objective, `value` is minimized.
    pub fn new(space: &Space, parameters: Map<String, Value>) -> Result<Self> {
        Ok(Self { search: Asking::new(space.valid.clone(), parameters)?, ledger: None })
    }

    /// Keeps each trial in `cache`, and starts with up to `most` of those that are there for the
    /// same model, parameters and `name`. The name must cover all else that a trial depends on.
    pub fn resume(
        space: &Space,
        parameters: Map<String, Value>,
        cache: &Path,
        name: &str,
        most: usize,
    ) -> Result<Self> {
        let mut search = Asking::new(space.valid.clone(), parameters)?;
        let identity = format!("told {name:?} {} {}", space.digest, search.identity);
        let mut ledger = Ledger { cache: Cache::open(cache, Access::Write)?, identity, kept: 0 };
        while ledger.kept < most
            && let Some(told) = ledger.next()?
        {
            search.record(told)?;
        }
        Ok(Self { search, ledger: Some(ledger) })
    }

    /// The next configuration to try, or `None` if none is left. Asking again before telling gives
    /// another one.
    pub fn ask(&mut self) -> Result<Option<Configuration>> {
        self.search.ask()
    }

    /// The configuration need not have been asked for. After an error, nothing was recorded.
    pub fn tell(&mut self, configuration: &Configuration, outcome: Outcome) -> Result<()> {
        let told = self.search.check(configuration, outcome)?;
        // While nothing has worked, the fault may not be with the configurations.
        if let Some(ledger) = &mut self.ledger
            && (ledger.kept > 0 || told.failure.is_none())
        {
            let unkept = &self.search.told()[ledger.kept.min(self.search.told().len())..];
            unkept.iter().chain([&told]).try_for_each(|told| ledger.keep(told))?;
        }
        self.search.record(told)
    }

    /// How many trials have been told or resumed.
    pub fn trials(&self) -> usize {
        self.search.told().len()
    }

    pub fn findings(&self) -> Result<Findings> {
        self.search.findings()
    }
}

impl Ledger {
    fn next_key(&self) -> Key {
        Key::of(format!("{} {}", self.identity, self.kept).as_bytes())
    }

    fn next(&mut self) -> Result<Option<Told>> {
        let key = self.next_key();
        let bytes = self.cache.record(&key).map(|record| self.cache.blob(&record.output));
        require!(
            !self.cache.is_lost(&key),
            "trial {} of this search is damaged in the cache", self.kept + 1;
            "restore the cache from a backup, or start anew under another name"
        );
        let Some(bytes) = bytes.transpose()? else { return Ok(None) };
        self.kept += 1;
        Ok(Some(serde_json::from_slice(&bytes)?))
    }

    /// Once this returns, the trial survives a kill.
    fn keep(&mut self, told: &Told) -> Result<()> {
        let output = self.cache.put_blob(&serde_json::to_vec(told)?)?;
        self.cache.put_record(self.next_key(), Provenance::default().into_record(output, true))?;
        self.cache.flush()?;
        self.kept += 1;
        Ok(())
    }
}

impl Drop for Ledger {
    fn drop(&mut self) {
        // A pack that stays open is read all the same.
        let _ = self.cache.seal();
    }
}
