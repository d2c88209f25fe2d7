//! Decides which thread of one trace is which of the other. Their numbers depend on who won a race.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::num::NonZeroU32;

use super::Trace;
use crate::Result;
use crate::trace::read::noise::Parts;
use crate::trace::read::{Block, Call, Object, Place, Seen};

#[derive(Default)]
struct Profile {
    /// After each call, a digest of all so far. An object counts by the order in which this thread
    /// met it.
    own: Vec<u32>,
    /// The same, where an object counts by how every thread came to meet it. That tells apart
    /// workers that do the same to different buffers.
    shared: Vec<u32>,
    /// In the order that it met them.
    objects: Vec<Object>,
    /// A digest of each call's data. Whether that was read may depend on other threads' work.
    data: Vec<Option<NonZeroU32>>,
}

/// How much of two threads' data must agree for them to be paired.
#[derive(Clone, Copy)]
enum Agreement {
    All,
    WhereBothRead,
    Nothing,
}

/// The indices of the threads that face each other. One without a partner faces nothing.
pub fn pair(traces: &mut [Trace; 2]) -> Result<Vec<[Option<usize>; 2]>> {
    if traces.iter().all(|trace| trace.index.threads.len() == 1) {
        return Ok(vec![[Some(0); 2]]);
    }
    let (a, b) = (profiles(&mut traces[0])?, profiles(&mut traces[1])?);
    let mut partners = pair_alike(&a, &b);

    // The rest differ somewhere. Those that agree the longest belong together.
    let taken: HashSet<usize> = partners.iter().flatten().copied().collect();
    let mut free = Vec::from_iter((0..b.len()).filter(|other| !taken.contains(other)));
    let likeness = |one: usize, other: usize| {
        [common(&a[one].own, &b[other].own), common(&a[one].shared, &b[other].shared)]
    };
    let best = |one: usize, free: &[usize]| {
        (0..free.len()).map(|at| (likeness(one, free[at]), Reverse(at))).max()
    };
    let mut lonely: Vec<usize> = (0..a.len()).filter(|one| partners[*one].is_none()).collect();
    lonely.sort_by_cached_key(|one| Reverse(best(*one, &free).map(|(likeness, _)| likeness)));
    for one in lonely {
        partners[one] = best(one, &free).map(|(_, Reverse(at))| free.remove(at));
    }
    let pairs = partners.into_iter().enumerate().map(|(one, other)| [Some(one), other]);
    Ok(pairs.chain(free.into_iter().map(|other| [None, Some(other)])).collect())
}

/// Pairs threads that make the same calls, where the objects paired so far agree. Those whose data
/// agrees too are preferred.
fn pair_alike(a: &[Profile], b: &[Profile]) -> Vec<Option<usize>> {
    let class = |thread: &Profile| thread.shared.last().copied();
    let mut free: HashMap<Option<u32>, VecDeque<usize>> = HashMap::new();
    (0..b.len()).for_each(|other| free.entry(class(&b[other])).or_default().push_back(other));
    // Within a class, a thread with less data has more choice, and so chooses later.
    let (mut order, mut firsts) = (Vec::from_iter(0..a.len()), HashMap::new());
    order.sort_by_cached_key(|&one| {
        let first = *firsts.entry(class(&a[one])).or_insert(one);
        (first, Reverse(a[one].data.iter().flatten().count()))
    });

    let (mut partners, mut forth, mut back) = (vec![None; a.len()], HashMap::new(), HashMap::new());
    let rounds: [&[Agreement]; 2] =
        [&[Agreement::All, Agreement::WhereBothRead], &[Agreement::Nothing]];
    for agreements in rounds {
        for &one in &order {
            let Some(free) = free.get_mut(&class(&a[one])).filter(|_| partners[one].is_none())
            else {
                continue;
            };
            let objects = |other: usize| a[one].objects.iter().zip(&b[other].objects);
            let fits = |other: usize, agreement: Agreement| {
                objects(other).all(|(x, y)| forth.get(x).map_or(!back.contains_key(y), |z| *z == y))
                    && agreement.holds(&a[one], &b[other])
            };
            let find = |wanted: &Agreement| free.iter().position(|other| fits(*other, *wanted));
            partners[one] = agreements.iter().find_map(find).and_then(|at| free.remove(at));
            for (x, y) in partners[one].into_iter().flat_map(objects) {
                forth.insert(x, y);
                back.insert(y, x);
            }
        }
    }
    partners
}

impl Agreement {
    fn holds(self, one: &Profile, other: &Profile) -> bool {
        let mut data = one.data.iter().zip(&other.data);
        match self {
            Self::All => data.all(|(x, y)| x == y),
            Self::WhereBothRead => data.all(|(x, y)| x == y || x.and(*y).is_none()),
            Self::Nothing => true,
        }
    }
}

/// The number of calls that two threads begin with in common.
fn common(one: &[u32], other: &[u32]) -> usize {
    let (mut low, mut high) = (0, one.len().min(other.len()));
    while low < high {
        let middle = (low + high) / 2;
        if one[middle] == other[middle] { low = middle + 1 } else { high = middle }
    }
    low
}

fn profiles(trace: &mut Trace) -> Result<Vec<Profile>> {
    let Trace { file, index, .. } = trace;
    let (mut profiles, mut block) = (Vec::new(), Block::default());
    let mut colours: HashMap<Object, u64> = HashMap::new();
    for calls in &index.threads {
        let (mut profile, mut met, mut so_far) =
            (Profile::default(), HashMap::new(), DefaultHasher::new());
        for position in calls {
            file.read(*position, &mut block)?;
            let call = block.call();
            profile.data.push(digest_of_data(&block, &call));
            profile.own.push(absorb(&mut so_far, &call, |object, when| {
                *met.entry(object).or_insert_with(|| {
                    let colour = colours.entry(object).or_default();
                    *colour = colour.wrapping_add(when.finish());
                    profile.objects.push(object);
                    when.finish()
                })
            }));
        }
        profiles.push(profile);
    }
    for (calls, profile) in index.threads.iter().zip(&mut profiles) {
        let mut so_far = DefaultHasher::new();
        for position in calls {
            file.read(*position, &mut block)?;
            let colour =
                |object: Object, _: &DefaultHasher| colours.get(&object).map_or(0, |it| *it);
            profile.shared.push(absorb(&mut so_far, &block.call(), colour));
        }
    }
    Ok(profiles)
}

/// Adds what is certain about a call to a thread's digest, and returns that.
fn absorb(
    so_far: &mut DefaultHasher,
    call: &Call,
    mut identify: impl FnMut(Object, &DefaultHasher) -> u64,
) -> u32 {
    call.function.hash(so_far);
    for part in Parts::of(call).filter(|part| !part.is_of_unknown_meaning) {
        match Place::of(part.token, call.process()) {
            Some(Place { object, offset }) => (identify(object, so_far), offset).hash(so_far),
            None => part.token.hash(so_far),
        }
    }
    call.result.hash(so_far);
    so_far.finish() as u32
}

fn digest_of_data(block: &Block, call: &Call) -> Option<NonZeroU32> {
    let digests = block.data(call).into_iter().filter_map(|data| {
        let Seen::Read { hash, pointers } = data.seen else { return None };
        let mut hasher = DefaultHasher::new();
        pointers.map_or(hash, |pointers| pointers.offsets).hash(&mut hasher);
        Some(hasher.finish() as u32)
    });
    NonZeroU32::new(digests.reduce(u32::wrapping_add)?)
}
