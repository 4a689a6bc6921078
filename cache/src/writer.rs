//! The one pack that a process appends to.

use std::fs::{self, File};
use std::io::{self, Write};

use crate::Error;
use crate::layout::{BLOBS, Layout, OPEN_LOG, SEALED_LOG};
use crate::log::{self, Entry, Extent};

/// A flipped bit costs its batch of entries, so batches stay small.
const LOG_BATCH: usize = 64 << 10;
const BLOB_BUFFER: usize = 4 << 20;

pub(crate) struct Writer {
    layout: Layout,
    name: String,
    log: Option<File>,
    blobs: Option<File>,
    pending_entries: Vec<u8>,
    pending_blobs: Vec<u8>,
    written: u64,
    /// After a failed write the files' ends are unknown, so nothing more may follow.
    failure: Option<Error>,
}

impl Writer {
    /// Creates no file until there is something to flush.
    pub fn new(layout: Layout, name: String) -> Self {
        let (pending_entries, pending_blobs) = Default::default();
        Self {
            layout,
            name,
            log: None,
            blobs: None,
            pending_entries,
            pending_blobs,
            written: 0,
            failure: None,
        }
    }

    pub fn add_blob(&mut self, stored: &[u8], compressed: bool) -> Extent {
        let offset = self.written + self.pending_blobs.len() as u64;
        self.pending_blobs.extend_from_slice(stored);
        Extent { offset, stored: stored.len() as u64, compressed }
    }

    pub fn add_entry(&mut self, entry: &Entry) {
        log::append(entry, &mut self.pending_entries);
    }

    /// A blob that has not reached the file yet.
    pub fn pending_blob(&self, extent: Extent) -> Option<&[u8]> {
        let start = extent.offset.checked_sub(self.written)? as usize;
        self.pending_blobs.get(start..start + extent.stored as usize)
    }

    pub fn is_full(&self) -> bool {
        self.pending_entries.len() >= LOG_BATCH || self.pending_blobs.len() >= BLOB_BUFFER
    }

    /// After this, what was added survives the death of the process.
    pub fn flush(&mut self) -> Result<(), Error> {
        self.attempt(Self::write_pending)
    }

    /// After this, it survives the death of the machine.
    pub fn sync(&mut self) -> Result<(), Error> {
        self.flush()?;
        self.attempt(|writer| writer.blobs.iter().chain(&writer.log).try_for_each(File::sync_data))
    }

    pub fn seal(&mut self) -> Result<(), Error> {
        if self.log.is_none() && self.pending_entries.is_empty() {
            return self.flush();
        }
        self.add_entry(&Entry::Seal);
        self.sync()?;
        let [open, sealed] =
            [OPEN_LOG, SEALED_LOG].map(|extension| self.layout.file(&self.name, extension));
        self.attempt(|_| {
            fs::rename(&open, &sealed)?;
            sealed.parent().map_or(Ok(()), |folder| File::open(folder)?.sync_all())
        })
    }

    fn attempt(&mut self, write: impl FnOnce(&mut Self) -> io::Result<()>) -> Result<(), Error> {
        if self.failure.is_none() {
            self.failure = write(self).map_err(Error::writing(&self.layout.root)).err();
        }
        self.failure.clone().map_or(Ok(()), Err)
    }

    fn write_pending(&mut self) -> io::Result<()> {
        if self.pending_entries.is_empty() {
            return Ok(());
        }
        let path = |extension| self.layout.file(&self.name, extension);
        // The log is created first, so that blobs without a log always mean damage.
        let log = created(&mut self.log, &path(OPEN_LOG))?;
        if !self.pending_blobs.is_empty() {
            created(&mut self.blobs, &path(BLOBS))?.write_all(&self.pending_blobs)?;
            self.written += std::mem::take(&mut self.pending_blobs).len() as u64;
        }
        log.write_all(&log::batch(&self.pending_entries))?;
        self.pending_entries.clear();
        Ok(())
    }
}

fn created<'a>(file: &'a mut Option<File>, path: &std::path::Path) -> io::Result<&'a mut File> {
    match file {
        Some(file) => Ok(file),
        None => Ok(file.insert(File::create_new(path)?)),
    }
}
