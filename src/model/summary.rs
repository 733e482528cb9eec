//! Figures that several reports share.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt;
use std::hash::Hash;

use super::units::{show_millis, without_trailing_zeros};
use super::{CaseResult, Group, Results, Run, Verdict};

/// How many passed, of how many.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tally {
    pub passed: usize,
    pub total: usize,
}

/// CPU time and memory, over the cases that ran.
pub(crate) struct Usage<'a> {
    pub total_ms: f64,
    pub median_ms: f64,
    /// Up to three, the worst first; never empty.
    pub slowest: Vec<&'a CaseResult>,
    pub peak_kib: Option<u64>,
}

/// One case as each of several programs met it.
pub(crate) struct Across<'a> {
    pub name: &'a str,
    pub results: Vec<Option<&'a CaseResult>>,
}

/// Gathers items by a key, with the keys in the order of their first appearance.
pub(crate) fn gather<T, K: Clone + Eq + std::hash::Hash, V: Default>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
    mut add: impl FnMut(&mut V, T),
) -> Vec<(K, V)> {
    let (mut gathered, mut places) = (Vec::<(K, V)>::new(), HashMap::new());
    let mut place = 0;
    for item in items {
        let key = key(&item);
        // Neighbours mostly share their key, and comparing is far cheaper than hashing.
        if gathered.get(place).is_none_or(|(last, _)| *last != key) {
            place = *places.entry(key.clone()).or_insert(gathered.len());
            if place == gathered.len() {
                gathered.push((key, V::default()));
            }
        }
        add(&mut gathered[place].1, item);
    }
    gathered
}

/// Returns each key with its values, in the order in which the keys first come.
pub(crate) fn by_key<K: Clone + Eq + Hash, V>(
    pairs: impl IntoIterator<Item = (K, V)>,
) -> Vec<(K, Vec<V>)> {
    gather(pairs, |pair| pair.0.clone(), |values: &mut Vec<V>, pair| values.push(pair.1))
}

/// Returns how often each item occurs, in sorted order.
pub(crate) fn frequencies<T: Ord>(items: impl IntoIterator<Item = T>) -> BTreeMap<T, usize> {
    let mut counts = BTreeMap::new();
    items.into_iter().for_each(|item| *counts.entry(item).or_default() += 1);
    counts
}

/// Returns phrases such as `10 AC` and `2 WA`.
pub(crate) fn count_verdicts(verdicts: impl Iterator<Item = Verdict>) -> Vec<String> {
    frequencies(verdicts).iter().map(|(verdict, count)| format!("{count} {verdict}")).collect()
}

/// Returns the cases of each group, by its name.
pub(crate) fn by_group(cases: &[CaseResult]) -> HashMap<&str, Vec<&CaseResult>> {
    let memberships = cases.iter().flat_map(|case| case.groups().map(move |name| (name, case)));
    let add = |cases: &mut Vec<_>, (_, case)| cases.push(case);
    gather(memberships, |&(name, _)| name, add).into_iter().collect()
}

/// Every case that any of `runs` has.
pub(crate) fn across<'a>(runs: &[&'a Run]) -> Vec<Across<'a>> {
    let cases = runs.iter().enumerate();
    let cases = cases.flat_map(|(column, run)| run.cases.iter().map(move |case| (column, case)));
    let place = |results: &mut Vec<_>, (column, case)| {
        results.resize(runs.len(), None);
        results[column] = Some(case);
    };
    let rows = gather(cases, |(_, case)| case.name.as_str(), place);
    rows.into_iter().map(|(name, results)| Across { name, results }).collect()
}

/// `12.5/40`, or `–/40` while the points are unknown.
pub(crate) fn show_points(earned: Option<f64>, most: f64) -> String {
    let most_shown = without_trailing_zeros(most, 2);
    let Some(earned) = earned else { return format!("–/{most_shown}") };
    format!("{}/{most_shown}", show_mark(earned, most))
}

/// Two decimals, as course systems show. Nearly full marks are not rounded up to full marks.
pub(crate) fn show_mark(earned: f64, most: f64) -> String {
    let earned = if earned < most { earned.min(most - 0.01).max(0.0) } else { earned };
    without_trailing_zeros(earned, 2)
}

impl Usage<'_> {
    pub(crate) fn worst_ms(&self) -> f64 {
        self.slowest[0].cpu_ms
    }

    /// Returns the total, the median and the worst time.
    pub(crate) fn show_times(&self) -> [String; 3] {
        [self.total_ms, self.median_ms, self.worst_ms()].map(show_millis)
    }
}

impl Tally {
    pub(crate) fn count(&mut self, case: &CaseResult) {
        self.passed += usize::from(case.verdict == Verdict::Ac);
        self.total += 1;
    }

    /// Rounded down, so that `100%` means all.
    pub(crate) fn percent(self) -> String {
        let permille = (self.passed * 1000).checked_div(self.total).unwrap_or(0);
        format!("{}%", without_trailing_zeros(permille as f64 / 10.0, 1))
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{} ({})", self.passed, self.total, self.percent())
    }
}

impl Results {
    /// Each suite with its runs, one for each program.
    pub(crate) fn by_suite(&self) -> Vec<(&str, Vec<&Run>)> {
        gather(&self.runs, |run| run.suite.as_str(), Vec::push)
    }
}

impl Run {
    /// `sol.cpp on flood`
    pub(crate) fn title(&self) -> String {
        format!("{} on {}", self.program, self.suite)
    }

    pub(crate) fn tally(&self) -> Tally {
        Tally { passed: self.passed, total: self.total }
    }

    /// The cases that went wrong by themselves; a compile error is the whole run's.
    pub(crate) fn faults(&self) -> impl Iterator<Item = &CaseResult> + Clone {
        self.cases.iter().filter(|case| case.went_wrong() && case.verdict != Verdict::Ce)
    }

    /// `10 AC, 2 WA`
    pub(crate) fn verdict_counts(&self) -> String {
        count_verdicts(self.cases.iter().map(|case| case.verdict)).join(", ")
    }

    /// The pass rate of each folder that holds cases; `.` is the suite's own.
    pub(crate) fn folders(&self) -> Vec<(&str, Tally)> {
        gather(&self.cases, |case| case.folder(), Tally::count)
    }

    pub(crate) fn usage(&self) -> Option<Usage<'_>> {
        let ran = || self.cases.iter().filter(|case| case.ran());
        let mut times: Vec<f64> = ran().map(|case| case.cpu_ms).collect();
        let (total_ms, last) = (times.iter().sum(), times.len().checked_sub(1)?);
        let (_, &mut low, above) = times.select_nth_unstable_by(last / 2, f64::total_cmp);
        let high = above.iter().copied().reduce(f64::min).filter(|_| last % 2 == 1).unwrap_or(low);
        let mut slowest: Vec<&CaseResult> = Vec::new();
        for case in ran() {
            if slowest.get(2).is_none_or(|third| third.cpu_ms < case.cpu_ms) {
                slowest.insert(slowest.partition_point(|kept| kept.cpu_ms >= case.cpu_ms), case);
                slowest.truncate(3);
            }
        }
        let peak_kib = ran().filter_map(|case| case.memory_kib).max();
        Some(Usage { total_ms, median_ms: low.midpoint(high), slowest, peak_kib })
    }

    /// Returns a test of whether a case must be kept from students. Results of the first release
    /// say so only of its groups, and a group that the run does not list is hidden.
    pub(crate) fn hidden_test(&self) -> impl Fn(&CaseResult) -> bool {
        let open = Group::all(&self.groups).filter(|group| !group.hidden);
        let open: HashSet<&str> = open.map(|group| &*group.name).collect();
        move |case| {
            case.hidden || (case.group.is_some() && !case.groups().any(|name| open.contains(name)))
        }
    }

    /// Why it has no cases or no score, in one line.
    pub(crate) fn why_blank(&self) -> &str {
        let undecided = self.cases.iter().find(|case| case.verdict.is_undecided());
        let of_run = self.message.as_deref().and_then(|message| message.lines().next());
        of_run.or(undecided.map(CaseResult::headline)).unwrap_or("no cases")
    }
}

impl CaseResult {
    /// Neither passed nor skipped.
    pub(crate) fn went_wrong(&self) -> bool {
        !matches!(self.verdict, Verdict::Ac | Verdict::Skip)
    }

    /// Whether its times were measured.
    pub(crate) fn ran(&self) -> bool {
        self.verdict == Verdict::Ac || self.wall_ms > 0.0 || self.cpu_ms > 0.0
    }

    /// What went wrong, in one line.
    pub(crate) fn headline(&self) -> &str {
        let first = self.message.as_deref().and_then(|message| message.lines().next());
        first.unwrap_or(self.verdict.description())
    }

    pub(crate) fn hints(&self) -> impl Iterator<Item = &str> {
        self.message.iter().flat_map(|message| message.lines().skip(1))
    }

    fn folder(&self) -> &str {
        self.name.bytes().rposition(|byte| byte == b'/').map_or(".", |end| &self.name[..end])
    }
}
