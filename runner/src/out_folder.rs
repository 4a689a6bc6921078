//! The folder of result files. A ledger in it says which files are ours and what they were made
//! from, so that no one else's is overwritten, none is stale, and none is written twice.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use knobwise_cache::{Digest, Key};
use knobwise_cancellation::{Cancellation, Guard};
use knobwise_wording::refuse;
use serde::{Deserialize, Serialize};

use crate::temporary::removed_on_cancel;

const LEDGER: &str = ".knobwise-files.json";
const STAGING: &str = ".knobwise-staging";

#[derive(Clone, Serialize, Deserialize, PartialEq)]
struct Entry {
    study: String,
    /// The key of all that the file was made from.
    source: String,
    digest: String,
    /// What the file may still hold if its replacement was interrupted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    replaces: Option<String>,
    /// The results of `measure` that it was made from. Release 0.2.0 did not list them.
    #[serde(default)]
    measurements: Option<Vec<Digest>>,
}

/// What some files are made from.
pub(crate) struct Source {
    pub key: Key,
    pub measurements: Vec<Digest>,
}

/// A file that would have been lost, at its new place.
pub enum SetAside {
    Edited(PathBuf),
    /// The cache no longer holds the measurements that it was made from.
    LastCopy(PathBuf),
}

type Ledger = BTreeMap<String, Entry>;

/// Nothing changes until [`Self::commit`], so a full disk leaves the earlier files whole.
pub(crate) struct OutFolder<'a> {
    path: &'a Path,
    study: &'a str,
    before: Ledger,
    after: Ledger,
    staged: Vec<String>,
    /// The real paths of the files that the study reads.
    inputs: BTreeSet<PathBuf>,
    /// The names that results need but inputs have.
    pub withheld: Vec<String>,
    cancellation: &'a Cancellation,
    _staging: Guard,
    _lock: fs_err::File,
}

impl<'a> OutFolder<'a> {
    pub fn open(
        path: &'a Path,
        study: &'a str,
        inputs: BTreeSet<PathBuf>,
        cancellation: &'a Cancellation,
    ) -> Result<Self> {
        cancellation.undisturbed(|| fs_err::create_dir_all(path))??;
        let lock = fs_err::File::open(path)?;
        // Only runs that share the folder need it, so a file system without locks will do.
        let _ = lock.file().lock();
        let ledger = std::fs::read(path.join(LEDGER))
            .ok()
            .and_then(|bytes| serde_json::from_slice(&bytes).ok());
        let mut before: Ledger = ledger.unwrap_or_default();
        before.retain(|name, _| {
            Path::new(name).file_name().is_some_and(|plain| plain == name.as_str())
        });
        let after = before
            .iter()
            .filter(|(_, entry)| entry.study != study)
            .map(|(name, entry)| (name.clone(), entry.clone()));
        Ok(Self {
            path,
            study,
            after: after.collect(),
            before,
            staged: Vec::new(),
            inputs,
            withheld: Vec::new(),
            cancellation,
            _staging: removed_on_cancel(cancellation, vec![path.join(STAGING)])?,
            _lock: lock,
        })
    }

    fn digest_of(&self, name: &str) -> Result<Option<String>> {
        match fs_err::read(self.path.join(name)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            bytes => Ok(Some(Digest::of(&bytes?).to_string())),
        }
    }

    /// Keeps the files made from `source`, and returns their names if there are some and all are whole.
    pub fn keep(&mut self, source: &Source) -> Result<Option<Vec<String>>> {
        let key = source.key.to_string();
        let (mut names, mut is_whole) = (Vec::new(), true);
        for (name, entry) in
            self.before.iter().filter(|(_, entry)| entry.source == key && entry.study == self.study)
        {
            is_whole &= self.digest_of(name)?.as_ref() == Some(&entry.digest);
            let measurements = Some(source.measurements.clone());
            self.after.insert(name.clone(), Entry { measurements, ..entry.clone() });
            names.push(name.clone());
        }
        Ok((is_whole && !names.is_empty()).then_some(names))
    }

    pub fn stage(&mut self, name: &str, source: &Source, bytes: &[u8]) -> Result<()> {
        let (digest, present) = (Digest::of(bytes).to_string(), self.digest_of(name)?);
        if present.as_ref() != Some(&digest) {
            if self.is_input(name) {
                self.after.remove(name);
                self.withheld.push(name.to_owned());
                return Ok(());
            }
            if present.is_some() && !self.before.contains_key(name) {
                let path = self.path.join(name);
                refuse!("{} was not written by knobwise", path.display(); "move it away, or choose another folder with --out");
            }
            self.cancellation.undisturbed(|| fs_err::create_dir_all(self.path.join(STAGING)))??;
            fs_err::write(self.staging(name), bytes)?;
            self.staged.push(name.to_owned());
        }
        let replaces = present.filter(|present| *present != digest && self.is_ours(name, present));
        self.after.insert(
            name.to_owned(),
            Entry {
                study: self.study.to_owned(),
                source: source.key.to_string(),
                digest,
                replaces,
                measurements: Some(source.measurements.clone()),
            },
        );
        Ok(())
    }

    fn staging(&self, name: &str) -> PathBuf {
        self.path.join(STAGING).join(name)
    }

    fn is_ours(&self, name: &str, digest: &str) -> bool {
        self.before.get(name).is_some_and(|entry| {
            entry.digest == digest || entry.replaces.as_deref() == Some(digest)
        })
    }

    fn is_input(&self, name: &str) -> bool {
        self.path.join(name).canonicalize().is_ok_and(|path| self.inputs.contains(&path))
    }

    /// Whether a table of ours may be all that is left of some measurements.
    fn is_last_copy(&self, name: &str, is_lost: impl Fn(&Digest) -> bool, in_doubt: bool) -> bool {
        let listed = self.before.get(name).and_then(|entry| entry.measurements.as_ref());
        name.ends_with(".csv") && listed.map_or(in_doubt, |listed| listed.iter().any(is_lost))
    }

    /// Puts the staged files in place, and removes those of this study that were neither kept nor
    /// staged, unless they are among its inputs: those become the user's. `in_doubt` says whether
    /// measurements count as lost for a file that does not list its own.
    pub fn commit(
        mut self,
        is_lost: impl Fn(&Digest) -> bool,
        in_doubt: bool,
    ) -> Result<Vec<SetAside>> {
        self.cancellation.undisturbed(|| self.replace(is_lost, in_doubt))?
    }

    fn replace(
        &mut self,
        is_lost: impl Fn(&Digest) -> bool,
        in_doubt: bool,
    ) -> Result<Vec<SetAside>> {
        let stale = self
            .before
            .keys()
            .filter(|name| !self.after.contains_key(*name) && !self.is_input(name));
        let stale: Vec<_> = stale.cloned().collect();
        let mut set_aside = Vec::new();
        for name in self.staged.iter().chain(&stale) {
            let path = self.path.join(name);
            let move_aside = |label: &str, digest: &str| {
                let aside = self.path.join(format!("{label}-{digest:.8}-{name}"));
                fs_err::rename(&path, &aside).map(|()| aside)
            };
            match self.digest_of(name)? {
                Some(digest) if !self.is_ours(name, &digest) => {
                    set_aside.push(SetAside::Edited(move_aside("edited", &digest)?));
                }
                Some(digest) if self.is_last_copy(name, &is_lost, in_doubt) => {
                    set_aside.push(SetAside::LastCopy(move_aside("earlier", &digest)?));
                }
                Some(_) if stale.contains(name) => fs_err::remove_file(&path)?,
                _ => {}
            }
        }
        if self.after != self.before || !self.staged.is_empty() {
            self.write_ledger()?;
            for name in &self.staged {
                fs_err::rename(self.staging(name), self.path.join(name))?;
            }
            self.after.values_mut().for_each(|entry| entry.replaces = None);
            self.write_ledger()?;
        }
        Ok(set_aside)
    }

    fn write_ledger(&self) -> Result<()> {
        fs_err::create_dir_all(self.path.join(STAGING))?;
        fs_err::write(self.staging(LEDGER), serde_json::to_vec_pretty(&self.after)?)?;
        fs_err::rename(self.staging(LEDGER), self.path.join(LEDGER))
            .context("cannot update the list of result files")
    }
}

impl Drop for OutFolder<'_> {
    fn drop(&mut self) {
        // What a failure leaves there is overwritten or removed by the next run.
        let _ = std::fs::remove_dir_all(self.path.join(STAGING));
    }
}
