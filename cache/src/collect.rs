//! Copying part of a cache, to export it or to drop the rest.

use std::collections::BTreeSet;
use std::fs;
use std::io::ErrorKind;

use crate::layout::{BLOBS, OPEN_LOG, SEALED_LOG};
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

    /// Drops all but `selection`. Old packs go only once the new one is on disk, so an
    /// interruption loses nothing. If it meets new damage, it returns that and drops nothing.
    ///
    /// # Panics
    /// Unless the cache was opened with [`Access::Exclusive`].
    pub fn retain(self, selection: &Selection) -> Result<Vec<Damage>, Error> {
        assert!(self.access == Access::Exclusive, "collecting needs the cache to itself");
        let old_packs = self.layout.pack_names()?;
        self.copy_to(&self.blank_twin(), selection)?;
        let damage = self.take_damage();
        if !damage.is_empty() {
            return Ok(damage);
        }
        for pack in old_packs {
            for extension in [SEALED_LOG, OPEN_LOG, BLOBS] {
                match fs::remove_file(self.layout.file(&pack, extension)) {
                    Err(error) if error.kind() == ErrorKind::NotFound => {}
                    removed => removed.map_err(Error::writing(self.folder()))?,
                }
            }
        }
        Ok(Vec::new())
    }
}
