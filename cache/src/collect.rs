//! Copying part of a cache, to export it or to drop the rest.

use std::collections::BTreeSet;
use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;

use crate::layout::{BLOBS, DAMAGED_LOG, OPEN_LOG, SEALED_LOG};
use crate::{Access, Cache, Damage, Digest, Error, Key};

/// Part of a cache: records with their blobs, further blobs, and journal entries.
#[derive(Default)]
pub struct Selection {
    pub keys: BTreeSet<Key>,
    pub blobs: BTreeSet<Digest>,
    pub journal: Vec<Box<[u8]>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub records: usize,
    /// What the blobs take on disk.
    pub bytes: u64,
}

impl Cache {
    pub fn everything(&self) -> Selection {
        let index = &self.state().index;
        let (keys, blobs) =
            (index.records.keys().copied().collect(), index.blobs.keys().copied().collect());
        Selection { keys, blobs, journal: index.journal.clone() }
    }

    pub fn usage(&self) -> Usage {
        let index = &self.state().index;
        Usage {
            records: index.records.len(),
            bytes: index.blobs.values().map(|at| at.extent.stored).sum(),
        }
    }

    pub fn usage_of(&self, selection: &Selection) -> Usage {
        let outputs: Vec<_> =
            selection.keys.iter().filter_map(|key| Some(self.record(key)?.output)).collect();
        let blobs: BTreeSet<_> = outputs.iter().chain(&selection.blobs).collect();
        Usage {
            records: outputs.len(),
            bytes: blobs.into_iter().filter_map(|blob| self.stored_size(blob)).sum(),
        }
    }

    /// Copies what is sound of `selection`, and seals the target.
    pub fn copy_to(&self, target: &Self, selection: &Selection) -> Result<(), Error> {
        let copy_blob = |digest| match self.blob(&digest) {
            Err(Error::Lost(_)) => Ok(false),
            bytes => target.put_blob(&bytes?).map(|_| true),
        };
        // An observation stays even where a later one shadows it.
        let shadowed = self.shadowed().into_iter();
        let shadowed =
            shadowed.filter(|(key, record)| record.is_observation && selection.keys.contains(key));
        let mut keys: Vec<_> = self.state().index.records.keys().copied().collect();
        keys.retain(|key| selection.keys.contains(key));
        let current = keys.into_iter().filter_map(|key| Some((key, self.record(&key)?)));
        for (key, record) in shadowed.chain(current) {
            if copy_blob(record.output)? {
                target.put_record(key, record)?;
            }
        }
        for &digest in &selection.blobs {
            copy_blob(digest)?;
        }
        selection.journal.iter().try_for_each(|entry| target.put_journal(entry))?;
        target.seal()
    }

    /// The files of blobs whose log is missing or damaged. A backup of the log makes them readable
    /// again, so [`Self::retain`] leaves them.
    pub fn unlisted_files(&self) -> Vec<PathBuf> {
        self.unlisted_packs().iter().map(|pack| self.layout.file(pack, BLOBS)).collect()
    }

    fn unlisted_packs(&self) -> Vec<String> {
        let mut packs = self.state().index.unlisted.clone();
        packs.retain(|pack| self.layout.file(pack, BLOBS).exists());
        packs
    }

    /// Drops all but `selection`. Old packs go only once the new one is on disk, so an
    /// interruption loses nothing. If there is new damage, it returns that and drops nothing.
    ///
    /// `lend` is given the files of the new pack, which may be removed while they are a mere copy.
    /// What it returns is called to take them back, and must fail if they may have been.
    ///
    /// # Panics
    /// Unless the cache was opened with [`Access::Exclusive`].
    pub fn retain<E: From<Error>, TakeBack: FnOnce() -> Result<(), E>>(
        self,
        selection: &Selection,
        lend: impl FnOnce(Vec<PathBuf>) -> Result<TakeBack, E>,
    ) -> Result<Vec<Damage>, E> {
        assert!(self.access == Access::Exclusive, "collecting needs the cache to itself");
        let (old_packs, spared) = (self.layout.pack_names()?, self.unlisted_packs());
        let copy = self.empty_writer();
        let new_pack = copy.state().index.packs.last().cloned().unwrap_or_default();
        spared.iter().for_each(|pack| copy.note_reported(&format!("{pack}.{SEALED_LOG}"), 0));

        let take_back = lend(self.files_of(&new_pack).into())?;
        let copied = self.copy_to(&copy, selection).map_err(E::from).and_then(|()| take_back());
        if copied.is_err() || !self.state().index.damage.is_empty() {
            // The copy may be what has filled the disk.
            self.remove(&new_pack)?;
            return copied.map(|()| self.take_damage());
        }
        for pack in &old_packs {
            if !spared.contains(pack) {
                self.remove(pack)?;
                continue;
            }
            for log in [SEALED_LOG, OPEN_LOG] {
                let [log, aside] = [log, DAMAGED_LOG].map(|end| self.layout.file(pack, end));
                self.unless_absent(fs::rename(log, aside))?;
            }
        }
        Ok(Vec::new())
    }

    /// The blobs first: a log without them is garbage, whereas they would be spared without it.
    fn files_of(&self, pack: &str) -> [PathBuf; 3] {
        [BLOBS, SEALED_LOG, OPEN_LOG].map(|extension| self.layout.file(pack, extension))
    }

    fn remove(&self, pack: &str) -> Result<(), Error> {
        self.files_of(pack).iter().try_for_each(|file| self.unless_absent(fs::remove_file(file)))
    }

    fn unless_absent(&self, done: std::io::Result<()>) -> Result<(), Error> {
        match done {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            done => done.map_err(Error::writing(self.folder())),
        }
    }
}
