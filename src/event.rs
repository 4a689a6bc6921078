//! What a caller hears while a call is at work.

use std::io::Write;
use std::sync::Arc;

use knobwise_cache::Cache;
use knobwise_runner::ArrayEvent;
use knobwise_wording::{counted, message};

use crate::notice::{MOST_SHOWN, Notice};

#[non_exhaustive]
pub enum Event<'a> {
    /// Something about the study or its cache. What cells have to say is in the result of the call.
    Notice(&'a Notice),
    /// These steps have that many cells which are not known to be cached.
    WillRun(&'a [(&'a str, usize)]),
    /// A cell starts a single run. It has made `done`, and will make `total` if none fails.
    Measuring {
        step: &'a str,
        done: usize,
        total: usize,
    },
    /// A cell has been at one activity for a while, and has done this share of it, from 0 to 1.
    Working {
        step: &'a str,
        activity: &'a str,
        share: f64,
    },
    /// One of the cells that were to run has ended.
    DidEnd {
        step: &'a str,
    },
    Slurm(ArrayEvent<'a>),
    /// [`crate::watch`] waits for one of this many files to be saved.
    Watching {
        files: usize,
    },
}

/// Hears events, from any thread. The default prints notices to standard error.
#[derive(Clone)]
pub struct Observer(Arc<dyn Fn(Event) + Send + Sync>);

impl Observer {
    pub fn new(hear: impl Fn(Event) + Send + Sync + 'static) -> Self {
        Self(Arc::new(hear))
    }

    pub(crate) fn tell(&self, event: Event) {
        (self.0)(event);
    }

    pub(crate) fn notify(&self, notice: &Notice) {
        self.tell(Event::Notice(notice));
    }

    /// Tells of the damage that the cache has met, and says whether there was any.
    pub(crate) fn report_damage(&self, cache: &Cache) -> bool {
        let damage = cache.take_damage();
        for place in damage.iter().take(MOST_SHOWN) {
            self.notify(&Notice::warning(message!(
                "the cache is damaged at {place}";
                "unless you restore that file, a run recomputes the results and repeats the measurements that it held"
            )));
        }
        if let more @ 1.. = damage.len().saturating_sub(MOST_SHOWN) {
            self.notify(&Notice::warning(message!("and at {}", counted(more, "more place"))));
        }
        !damage.is_empty()
    }
}

impl Default for Observer {
    fn default() -> Self {
        Self::new(|event| {
            if let Event::Notice(notice) = event {
                // There is nowhere to report that this has failed.
                let _ = writeln!(std::io::stderr(), "{notice}");
            }
        })
    }
}
