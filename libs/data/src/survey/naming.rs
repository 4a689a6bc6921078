//! What a survey reads into the name of a column.

use crate::names::{is_label, words};

fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

fn has_word(name: &str, list: &str) -> bool {
    words(name).iter().any(|word| is_among(word, list))
}

fn ends_in(name: &str, list: &str) -> bool {
    words(name).last().is_some_and(|word| is_among(word, list))
}

/// Published tables mark what was measured: `Latency-` and `<$time` are to be low, `Rate+` and `>$rate` high.
pub(crate) fn marked_as_higher(name: &str) -> Option<bool> {
    let stem = name.strip_suffix(['+', '-']).filter(|stem| stem.ends_with(char::is_alphanumeric));
    let is_marked = stem.is_some() || name.starts_with("<$") || name.starts_with(">$");
    is_marked.then(|| name.ends_with('+') || name.starts_with('>'))
}

/// Such tables end in a capital X what is to be left out.
pub(crate) fn is_marked_unused(name: &str) -> bool {
    name.strip_suffix('X').is_some_and(|stem| stem.ends_with(char::is_lowercase))
}

const GAINS: &str =
    "throughput qps rps tps ops iops fps flops gflops bandwidth speed speedup accuracy";

/// `None` unless the name leaves no doubt. Costs such as `wall_time` are known to `recommend`.
pub fn is_higher_better(name: &str) -> Option<bool> {
    let is_gain = |word: &String| is_among(word, GAINS);
    let is_neutral = |word: &String| {
        is_among(word, "mean avg average median total val validation test train per s sec second")
    };
    let words = words(name);
    let is_plain_gain =
        words.iter().any(is_gain) && words.iter().all(|it| is_gain(it) || is_neutral(it));
    marked_as_higher(name).or(is_plain_gain.then_some(true))
}

/// What a table is most likely about.
pub(super) fn sounds_like_target(name: &str) -> bool {
    let costs = "time runtime latency duration elapsed performance perf objective loss";
    (has_word(name, costs) || has_word(name, GAINS)) && !sounds_set(name)
}

pub(super) fn sounds_like_duration(name: &str) -> bool {
    has_word(name, "elapsed duration runtime wall walltime latency cpu")
}

pub(super) fn sounds_observed(name: &str) -> bool {
    let others = "elapsed used usage util utilization utilisation hits misses hit miss failures mem ms \
        median mean avg p stddev load temperature sent received reward return recall precision auc";
    crate::names::sounds_measured(name) || has_word(name, others) || has_word(name, GAINS)
}

/// Whether it names something that people set, also if another word is `size` or `time`.
pub(crate) fn sounds_set(name: &str) -> bool {
    let settings = "cache buffer buffers batch pool heap chunk block tile page window message limit cores cpus \
        timeout interval ttl threshold threads workers connections level depth wait pending num \
        learning lr decay dropout momentum alpha beta gamma lambda estimators epochs quota";
    let observed = "used usage util utilization hits misses hit miss peak avg mean p errors latency duration \
        elapsed active current observed actual";
    let is_bound = words(name).first().is_some_and(|word| is_among(word, "max min"))
        && !has_word(name, "rss resident memory mem time cpu throughput");
    // Without a word for a bound, these are as often counted as set.
    let is_counted =
        has_word(name, "connections queue pending") && !has_word(name, "max min limit size pool");
    (has_word(name, settings) || is_bound || has_word(name, "queue"))
        && !is_counted
        && !has_word(name, observed)
        && !ends_in(name, "time")
}

/// Where something was measured, such as `host` or `app_version`, but not `tls_version`.
pub(super) fn sounds_like_place(name: &str) -> bool {
    let places = "host hostname machine node server instance pod region zone datacenter dc cluster workload \
        benchmark dataset input endpoint route service tenant environment env platform hardware \
        revision version release commit build branch date day";
    let neutral = "name id type app application git software kernel os test file sha";
    let words = words(name);
    words.iter().any(|word| is_among(word, places))
        && words.iter().all(|word| is_among(word, places) || is_among(word, neutral))
}

/// How a run ended.
pub(super) fn sounds_like_outcome(name: &str) -> bool {
    let outcomes = "status outcome result success succeeded ok failed failure error crashed returncode exitcode";
    let neutral = "http exit run job response is code message";
    let words = words(name);
    let is_pair = ["exit code", "return code", "response code", "http code", "timed out"]
        .contains(&&*words.join(" "));
    is_pair
        || (words.iter().any(|word| is_among(word, outcomes))
            && words.iter().all(|word| is_among(word, outcomes) || is_among(word, neutral)))
}

/// A switch that says what happened, such as `cache_hit`.
pub(super) fn sounds_like_event(name: &str) -> bool {
    ends_in(name, "hit miss failed crashed")
}

/// Numbers or names a row: an id, a moment, a repetition or a remark.
pub(super) fn sounds_like_tag(name: &str) -> bool {
    let tags = "ts datetime seed row uuid iteration attempt user ip url pid session seq";
    (is_label(name) && !sounds_like_place(name))
        || ends_in(name, "id uuid timestamp at seed ip")
        || is_among(&words(name).join(" "), tags)
}
