//! Decides which thread of one trace is which of the other. Their numbers depend on who won a race.
//!
//! Each thread gets a `Profile`, which sums up its calls without the numbers of threads and
//! objects. Threads with equal profiles are paired first. Each of the rest is paired with the
//! thread whose calls agree with its own for longest, so that the report shows where they part.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::num::NonZeroU32;

use cuda_sys_trace_format::{Call, Seen};

use super::traces::Trace;
use crate::Result;
use crate::read::noise::Parts;
use crate::read::{Address, Block, Object, Position, TraceFile};

#[derive(Default)]
struct Profile {
    /// After each call, a digest of the thread's calls so far. In it, an object stands for the
    /// calls that this thread had made when it first used the object.
    own: Vec<u32>,
    /// The same, but an object stands for how all threads came to use it. That tells apart workers
    /// that do the same to different buffers.
    shared: Vec<u32>,
    /// The objects that the thread uses, in the order of their first uses.
    objects: Vec<Object>,
    /// A digest of each call's data, if any was read. That may depend on other threads' work.
    data: Vec<Option<NonZeroU32>>,
}

/// How much of two threads' data must agree for them to be paired.
#[derive(Clone, Copy)]
enum Agreement {
    All,
    WhereBothRead,
    Nothing,
}

/// The indices of the threads that face each other in the first trace and in that of `side`. The
/// first trace's come in their order. A thread without a partner faces `None`.
pub fn pair(traces: &mut [Trace], side: usize) -> Result<Vec<[Option<usize>; 2]>> {
    if [0, side].iter().all(|side| traces[*side].index.threads.len() == 1) {
        return Ok(vec![[Some(0); 2]]);
    }
    let (a, b) = (profiles(&mut traces[0])?, profiles(&mut traces[side])?);
    Ok(pair_the_rest(&a, &b, pair_alike(&a, &b)))
}

/// Completes `partners`, which has a thread of `b` for some threads of `a`. The others differ
/// somewhere, and those that agree for longest belong together.
fn pair_the_rest(
    a: &[Profile],
    b: &[Profile],
    mut partners: Vec<Option<usize>>,
) -> Vec<[Option<usize>; 2]> {
    let taken: HashSet<usize> = partners.iter().flatten().copied().collect();
    let mut free = Vec::from_iter((0..b.len()).filter(|other| !taken.contains(other)));
    let likeness = |one: usize, other: usize| {
        [common_prefix(&a[one].own, &b[other].own), common_prefix(&a[one].shared, &b[other].shared)]
    };
    let best = |one: usize, free: &[usize]| {
        (0..free.len()).map(|at| (likeness(one, free[at]), Reverse(at))).max()
    };
    let mut unpaired: Vec<usize> = (0..a.len()).filter(|one| partners[*one].is_none()).collect();
    unpaired.sort_by_cached_key(|one| Reverse(best(*one, &free).map(|(likeness, _)| likeness)));
    for one in unpaired {
        partners[one] = best(one, &free).map(|(_, Reverse(at))| free.remove(at));
    }
    let pairs = partners.into_iter().enumerate().map(|(one, other)| [Some(one), other]);
    pairs.chain(free.into_iter().map(|other| [None, Some(other)])).collect()
}

/// For each thread of `a`, one of `b` that makes the same calls, on objects that fit the pairs so
/// far. A thread whose data agrees too is preferred.
fn pair_alike(a: &[Profile], b: &[Profile]) -> Vec<Option<usize>> {
    let class = |thread: &Profile| thread.shared.last().copied();
    let mut free: HashMap<Option<u32>, VecDeque<usize>> = HashMap::new();
    (0..b.len()).for_each(|other| free.entry(class(&b[other])).or_default().push_back(other));
    // A class is the threads that make the same calls. Within one, a thread with less data fits
    // more partners, and so chooses later.
    let (mut order, mut firsts) = (Vec::from_iter(0..a.len()), HashMap::new());
    order.sort_by_cached_key(|&one| {
        let first = *firsts.entry(class(&a[one])).or_insert(one);
        (first, Reverse(a[one].data.iter().flatten().count()))
    });

    let (mut partners, mut objects) = (vec![None; a.len()], ObjectPairs::default());
    let rounds: [&[Agreement]; 2] =
        [&[Agreement::All, Agreement::WhereBothRead], &[Agreement::Nothing]];
    for agreements in rounds {
        for &one in &order {
            let Some(free) = free.get_mut(&class(&a[one])).filter(|_| partners[one].is_none())
            else {
                continue;
            };
            let fits = |other: usize, agreement: Agreement| {
                objects.allow(&a[one], &b[other]) && agreement.holds(&a[one], &b[other])
            };
            let find = |wanted: &Agreement| free.iter().position(|other| fits(*other, *wanted));
            partners[one] = agreements.iter().find_map(find).and_then(|at| free.remove(at));
            if let Some(other) = partners[one] {
                objects.add(&a[one], &b[other]);
            }
        }
    }
    partners
}

/// Which object is which, as the pairs of threads so far imply.
#[derive(Default)]
struct ObjectPairs {
    a_to_b: HashMap<Object, Object>,
    paired_in_b: HashSet<Object>,
}

impl ObjectPairs {
    /// Whether each object of one thread is either paired with the other thread's, or both are new.
    fn allow(&self, a: &Profile, b: &Profile) -> bool {
        a.objects.iter().zip(&b.objects).all(|(one, other)| match self.a_to_b.get(one) {
            Some(partner) => partner == other,
            None => !self.paired_in_b.contains(other),
        })
    }

    fn add(&mut self, a: &Profile, b: &Profile) {
        for (one, other) in a.objects.iter().zip(&b.objects) {
            self.a_to_b.insert(*one, *other);
            self.paired_in_b.insert(*other);
        }
    }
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

/// The number of calls that two threads begin with in common. Each digest covers all the calls
/// before it, so a binary search finds that.
fn common_prefix(one: &[u32], other: &[u32]) -> usize {
    let (mut low, mut high) = (0, one.len().min(other.len()));
    while low < high {
        let middle = (low + high) / 2;
        if one[middle] == other[middle] { low = middle + 1 } else { high = middle }
    }
    low
}

/// For each object, the sum over all threads of their digests when they first used it.
type Identities = HashMap<Object, u64>;

fn profiles(Trace { file, index, .. }: &mut Trace) -> Result<Vec<Profile>> {
    let (mut profiles, mut identities) = (Vec::new(), Identities::new());
    for calls in &index.threads {
        profiles.push(own_profile(file, calls, &mut identities)?);
    }
    for (calls, profile) in index.threads.iter().zip(&mut profiles) {
        profile.shared = shared_digests(file, calls, &identities)?;
    }
    Ok(profiles)
}

/// All of a profile but `shared`. Adds the thread's part to `identities`.
fn own_profile(
    file: &mut TraceFile,
    calls: &[Position],
    identities: &mut Identities,
) -> Result<Profile> {
    let (mut profile, mut block) = (Profile::default(), Block::default());
    let (mut met, mut so_far) = (HashMap::new(), DefaultHasher::new());
    for position in calls {
        file.read(*position, &mut block)?;
        profile.data.push(digest_of_data(&block));
        profile.own.push(absorb(&mut so_far, &block.call(), |object, when| {
            *met.entry(object).or_insert_with(|| {
                profile.objects.push(object);
                when.finish()
            })
        }));
    }
    for (object, digest) in met {
        let identity = identities.entry(object).or_default();
        *identity = identity.wrapping_add(digest);
    }
    Ok(profile)
}

fn shared_digests(
    file: &mut TraceFile,
    calls: &[Position],
    identities: &Identities,
) -> Result<Vec<u32>> {
    let (mut digests, mut block, mut so_far) = (Vec::new(), Block::default(), DefaultHasher::new());
    for position in calls {
        file.read(*position, &mut block)?;
        let identify =
            |object: Object, _: &DefaultHasher| identities.get(&object).map_or(0, |it| *it);
        digests.push(absorb(&mut so_far, &block.call(), identify));
    }
    Ok(digests)
}

/// Adds a call, without its bytes of unknown meaning, to a thread's digest, and returns the digest.
/// `identify` gives the number that stands for an object, and gets the digest so far.
fn absorb(
    so_far: &mut DefaultHasher,
    call: &Call,
    mut identify: impl FnMut(Object, &DefaultHasher) -> u64,
) -> u32 {
    call.function.hash(so_far);
    for part in Parts::of(call).filter(|part| !part.is_of_unknown_meaning) {
        match part.token.value().and_then(|value| Address::of(value, call.thread.process)) {
            Some(Address { object, offset }) => (identify(object, so_far), offset).hash(so_far),
            None => part.token.hash(so_far),
        }
    }
    call.status.hash(so_far);
    so_far.finish() as u32
}

fn digest_of_data(block: &Block) -> Option<NonZeroU32> {
    let digests = block.data().into_iter().filter_map(|data| {
        let Seen::Read { hash, pointers } = data.seen else { return None };
        Some(pointers.map_or(hash, |pointers| pointers.offsets) as u32)
    });
    NonZeroU32::new(digests.reduce(u32::wrapping_add)?)
}
