//! Results in memory: each is decoded once for as long as anything holds it.

use std::any::Any;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, Weak};

use foldhash::HashMap;
use knobwise_cache::{Cache, Digest};

use crate::artifact::{Decoder, decode_as};
use crate::{Artifact, Decode, Handle, lock};

/// Enough for each worker's inputs, and the data they refer to, to outlive one cell.
const RECENT_PER_WORKER: usize = 6;

pub struct Loader<'a> {
    pub(crate) cache: &'a Cache,
    memory: Mutex<Memory>,
}

#[derive(Default)]
struct Memory {
    alive: HashMap<Digest, Weak<dyn Artifact>>,
    /// The size at which `alive` is next cleared of the dead.
    sweep_at: usize,
    recent: VecDeque<(Digest, Arc<dyn Artifact>)>,
    recent_limit: usize,
}

impl<'a> Loader<'a> {
    pub(crate) fn new(cache: &'a Cache, workers: usize) -> Self {
        Self {
            cache,
            memory: Mutex::new(Memory {
                recent_limit: RECENT_PER_WORKER * workers,
                ..Memory::default()
            }),
        }
    }

    pub fn load<T: Decode>(&self, digest: Digest) -> anyhow::Result<Handle<T>> {
        let value: Arc<dyn Any + Send + Sync> = self.load_with(digest, decode_as::<T>)?;
        let value = value
            .downcast()
            .map_err(|_| anyhow::anyhow!("the cached result is not a {}", T::TAG))?;
        Ok(Handle { digest, value })
    }

    pub(crate) fn load_with(
        &self,
        digest: Digest,
        decode: Decoder,
    ) -> anyhow::Result<Arc<dyn Artifact>> {
        let alive = lock(&self.memory).alive.get(&digest).and_then(Weak::upgrade);
        let value = match alive {
            Some(value) => value,
            None => self.share(digest, decode(&self.cache.blob(&digest)?, self)?),
        };
        self.keep(digest, &value);
        Ok(value)
    }

    /// Holds `value` in memory until a few others have been used.
    pub(crate) fn keep(&self, digest: Digest, value: &Arc<dyn Artifact>) {
        let mut memory = lock(&self.memory);
        memory.recent.retain(|(other, _)| *other != digest);
        memory.recent.push_back((digest, value.clone()));
        let evicted =
            (memory.recent.len() > memory.recent_limit).then(|| memory.recent.pop_front());
        // Freeing a large value takes a while, so the lock goes first.
        drop(memory);
        drop(evicted);
    }

    /// Offers `value` to later loads, or returns an equal one that is already on offer.
    pub(crate) fn share(&self, digest: Digest, value: Arc<dyn Artifact>) -> Arc<dyn Artifact> {
        let mut memory = lock(&self.memory);
        if let Some(earlier) = memory.alive.get(&digest).and_then(Weak::upgrade) {
            return earlier;
        }
        if memory.alive.len() >= memory.sweep_at {
            memory.alive.retain(|_, value| value.strong_count() > 0);
            memory.sweep_at = 2 * memory.alive.len() + 1024;
        }
        memory.alive.insert(digest, Arc::downgrade(&value));
        value
    }
}
