//! Reading and writing blobs, records and journal entries.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, ErrorKind};
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;

use crate::index::{Index, Location};
use crate::layout::{BLOBS, Layout, new_pack_name};
use crate::log::Entry;
use crate::writer::Writer;
use crate::{Damage, Digest, Error, Key, Record};

/// Smaller blobs do not repay the setting up of a compressor.
const COMPRESS_FROM: usize = 1024;
const OPEN_FILES: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// Creates nothing. What is put stays in memory.
    Read,
    /// Creates nothing, but notes the damage that it finds if the cache can be written.
    Inspect,
    /// Shares the cache with any number of other readers and writers.
    Write,
    /// Has the cache to itself, as [`Cache::retain`] needs.
    Exclusive,
}

/// An open cache: what it held when opened, and what has been put since.
pub struct Cache {
    pub(crate) layout: Layout,
    pub(crate) access: Access,
    state: Mutex<State>,
    _lock: Option<File>,
}

pub(crate) struct State {
    pub index: Index,
    /// Writes the last of the index's packs.
    writer: Writer,
    files: HashMap<usize, Arc<File>>,
    losses: usize,
}

fn start_pack(index: &mut Index, layout: &Layout) -> Writer {
    let name = new_pack_name(index.packs.last().map(String::as_str));
    index.packs.push(name.clone());
    Writer::new(layout.clone(), name)
}

impl Cache {
    /// Whether a cache has been created in `folder`.
    pub fn exists(folder: &Path) -> Result<bool, Error> {
        Ok(Layout::at(folder)?.packs().is_dir())
    }

    pub fn open(folder: &Path, access: Access) -> Result<Self, Error> {
        let layout = Layout::at(folder)?;
        if matches!(access, Access::Write | Access::Exclusive) {
            layout.create()?;
        }
        let lock = match access {
            Access::Exclusive => Some(layout.lock_exclusive()?),
            Access::Read | Access::Inspect | Access::Write => layout.lock_shared(),
        };
        let cache = Self::over(Index::load(&layout)?, layout, access, lock);
        cache.readmit_restored().map(|()| cache)
    }

    fn readmit_restored(&self) -> Result<(), Error> {
        let suspects = std::mem::take(&mut self.state().index.suspects);
        for (digest, at) in suspects {
            if self.read_sound(&digest, at)?.is_some() {
                self.state().index.insert_blob(digest, at);
            }
        }
        Ok(())
    }

    /// A writer to the same folder that knows none of its contents, and so stores them anew.
    pub(crate) fn empty_writer(&self) -> Self {
        let mut index = Index::default();
        index.packs.clone_from(&self.state().index.packs);
        Self::over(index, self.layout.clone(), Access::Write, None)
    }

    fn over(mut index: Index, layout: Layout, access: Access, lock: Option<File>) -> Self {
        let writer = start_pack(&mut index, &layout);
        let state = Mutex::new(State { index, writer, files: HashMap::default(), losses: 0 });
        Self { layout, access, state, _lock: lock }
    }

    /// Seals the current pack, and reads what other processes have added meanwhile.
    pub fn reload(&self) -> Result<(), Error> {
        self.seal()?;
        let mut index = Index::load(&self.layout)?;
        let mut state = self.state();
        state.writer = start_pack(&mut index, &self.layout);
        state.index = index;
        state.files.clear();
        drop(state);
        self.readmit_restored()
    }

    pub fn folder(&self) -> &Path {
        &self.layout.root
    }

    pub(crate) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// What `key` led to, if its blob is there too.
    pub fn record(&self, key: &Key) -> Option<Record> {
        self.with_record(key, Record::clone)
    }

    /// Like [`Self::record`], without the copy.
    pub fn with_record<T>(&self, key: &Key, read: impl FnOnce(&Record) -> T) -> Option<T> {
        let index = &self.state().index;
        index.records.get(key).filter(|record| index.has_blob_of(record)).map(read)
    }

    /// Whether `key` has a record whose blob is damaged or missing.
    pub fn is_lost(&self, key: &Key) -> bool {
        let index = &self.state().index;
        index.records.get(key).is_some_and(|record| !index.has_blob_of(record))
    }

    pub fn each_record(&self, mut visit: impl FnMut(&Key, &Record)) {
        self.state().index.records.iter().for_each(|(key, record)| visit(key, record));
    }

    /// Earlier records of keys that have since led to another output.
    pub fn shadowed(&self) -> Vec<(Key, Record)> {
        self.state().index.shadowed.clone()
    }

    /// Oldest first.
    pub fn journal(&self) -> Vec<Box<[u8]>> {
        self.state().index.journal.clone()
    }

    /// The bytes that the blob takes on disk.
    pub fn stored_size(&self, digest: &Digest) -> Option<u64> {
        self.state().index.blobs.get(digest).map(|at| at.extent.stored)
    }

    /// Only ever returns bytes that hash to `digest`.
    pub fn blob(&self, digest: &Digest) -> Result<Vec<u8>, Error> {
        let at = self.state().index.blobs.get(digest).copied().ok_or(Error::Lost(*digest))?;
        if let Some(bytes) = self.read_sound(digest, at)? {
            return Ok(bytes);
        }
        // Damage seldom stops at one blob, and finding it all now saves a rerun for each.
        self.verify_where(|other| other.pack == at.pack)?;
        Err(Error::Lost(*digest))
    }

    /// Reads every blob, and returns their number. Unsound ones show in [`Self::take_damage`].
    pub fn verify(&self) -> Result<usize, Error> {
        self.verify_where(|_| true)
    }

    fn verify_where(&self, chosen: impl Fn(&Location) -> bool) -> Result<usize, Error> {
        let mut blobs: Vec<_> =
            self.state().index.blobs.iter().map(|(digest, at)| (*digest, *at)).collect();
        blobs.retain(|(_, at)| chosen(at));
        blobs.sort_unstable_by_key(|(_, at)| (at.pack, at.extent.offset));
        for (digest, at) in &blobs {
            if self.read_sound(digest, *at)?.is_none() {
                let State { index, losses, .. } = &mut *self.state();
                if index.remove_blob(*digest) {
                    *losses += 1;
                    let file = format!("{}.{BLOBS}", index.packs[at.pack]);
                    let problem = "a result does not match its digest";
                    index.damage.push(Damage { file, offset: at.extent.offset, problem });
                }
            }
        }
        Ok(blobs.len())
    }

    fn read_sound(&self, digest: &Digest, at: Location) -> Result<Option<Vec<u8>>, Error> {
        let stored = match self.read_stored(at) {
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::UnexpectedEof) =>
            {
                return Ok(None);
            }
            stored => stored.map_err(Error::reading(self.folder()))?,
        };
        let bytes = if at.extent.compressed { unpack(&stored) } else { Some(stored) };
        Ok(bytes.filter(|bytes| Digest::of(bytes) == *digest))
    }

    fn read_stored(&self, at: Location) -> io::Result<Vec<u8>> {
        let mut state = self.state();
        let is_ours = at.pack + 1 == state.index.packs.len();
        if let Some(pending) = state.writer.pending_blob(at.extent).filter(|_| is_ours) {
            return Ok(pending.to_vec());
        }
        if !state.files.contains_key(&at.pack) {
            if state.files.len() >= OPEN_FILES {
                state.files.clear();
            }
            let file = File::open(self.layout.file(&state.index.packs[at.pack], BLOBS))?;
            state.files.insert(at.pack, Arc::new(file));
        }
        let file = state.files[&at.pack].clone();
        drop(state);
        let mut stored = vec![0; at.extent.stored as usize];
        file.read_exact_at(&mut stored, at.extent.offset)?;
        Ok(stored)
    }

    /// How many blobs have proved unsound since the cache was opened.
    pub fn losses(&self) -> usize {
        self.state().losses
    }

    /// The damage found since the last call. It is noted in the cache, so later processes neither
    /// report it again nor count on what was lost.
    pub fn take_damage(&self) -> Vec<Damage> {
        let damage = std::mem::take(&mut self.state().index.damage);
        damage.iter().for_each(|place| self.note_reported(&place.file, place.offset));
        // If this fails, the damage is just found again. A writer meets the failure later.
        let _ = self.flush();
        damage
    }

    pub(crate) fn note_reported(&self, file: &str, offset: u64) {
        self.state().writer.add_entry(&Entry::Reported { file, offset });
    }

    pub fn put_blob(&self, bytes: &[u8]) -> Result<Digest, Error> {
        let digest = Digest::of(bytes);
        if self.stored_size(&digest).is_some() {
            return Ok(digest);
        }
        let packed = (bytes.len() >= COMPRESS_FROM).then(|| zstd::bulk::compress(bytes, 1).ok());
        let packed = packed.flatten().filter(|packed| packed.len() < bytes.len());
        let compressed = packed.is_some();
        let stored = packed.map_or(Cow::Borrowed(bytes), Cow::Owned);
        self.append(|State { index, writer, .. }| {
            let extent = writer.add_blob(&stored, compressed);
            writer.add_entry(&Entry::Blob(digest, extent));
            index.insert_blob(digest, Location { pack: index.packs.len() - 1, extent });
        })?;
        Ok(digest)
    }

    /// Call it after [`Self::put_blob`] of the record's output.
    pub fn put_record(&self, key: Key, record: Record) -> Result<(), Error> {
        self.append(|state| {
            let Record { output, is_observation, ref detail } = record;
            state.writer.add_entry(&Entry::Record { key, output, is_observation, detail });
            state.index.insert_record(key, record);
        })
    }

    pub fn put_journal(&self, entry: &[u8]) -> Result<(), Error> {
        self.append(|state| {
            state.writer.add_entry(&Entry::Journal(entry));
            state.index.journal.push(entry.into());
        })
    }

    fn append(&self, add: impl FnOnce(&mut State)) -> Result<(), Error> {
        let mut state = self.state();
        add(&mut state);
        if self.access != Access::Read && state.writer.is_full() {
            state.writer.flush()
        } else {
            Ok(())
        }
    }

    /// After this, what was put survives the death of the process.
    pub fn flush(&self) -> Result<(), Error> {
        self.write(|state| state.writer.flush())
    }

    /// After this, what was put survives the death of the machine.
    pub fn sync(&self) -> Result<(), Error> {
        self.write(|state| state.writer.sync())
    }

    /// Syncs and closes the current pack. Anything put later goes to a new one.
    pub fn seal(&self) -> Result<(), Error> {
        self.write(|state| {
            state.writer.seal().map(|()| state.writer = start_pack(&mut state.index, &self.layout))
        })
    }

    fn write(&self, write: impl FnOnce(&mut State) -> Result<(), Error>) -> Result<(), Error> {
        if self.access == Access::Read { Ok(()) } else { write(&mut self.state()) }
    }
}

/// In one piece, as a stream would be copied each time it grows. The stated size may be damaged too.
fn unpack(packed: &[u8]) -> Option<Vec<u8>> {
    let size = zstd::zstd_safe::get_frame_content_size(packed).ok()?;
    let Some(size) = size else { return zstd::decode_all(packed).ok() };
    let mut bytes = Vec::new();
    if bytes.try_reserve_exact(size.try_into().ok()?).is_err() {
        return zstd::decode_all(packed).ok();
    }
    zstd::bulk::Decompressor::new().ok()?.decompress_to_buffer(packed, &mut bytes).ok()?;
    Some(bytes)
}
