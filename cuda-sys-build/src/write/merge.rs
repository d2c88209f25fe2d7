//! Makes one list of the items of all files. What the files disagree on is left out.

use std::collections::{HashMap, HashSet};

use crate::model::{Item, Kind, Reason};

pub struct Merged {
    pub item: Item,
    /// The index of the file whose symbols the item's text names.
    pub file: usize,
}

/// One file's name and items.
pub type File<'a> = (&'a str, &'a [Item]);

/// Returns what Rust gets, in the order in which it was first declared. `duplicates` are the
/// symbols that several files define.
pub fn merge(files: &[File], duplicates: &HashSet<String>) -> Vec<Merged> {
    let mut groups: Vec<Vec<(usize, &Item)>> = Vec::new();
    let mut index: HashMap<&str, usize> = HashMap::new();
    for (file, (_, items)) in files.iter().enumerate() {
        for item in *items {
            let at = *index.entry(&item.key).or_insert(groups.len());
            groups.resize_with(groups.len().max(at + 1), Vec::new);
            groups[at].push((file, item));
        }
    }
    let mut merged: Vec<Merged> =
        groups.iter().map(|group| choose(group, files, duplicates)).collect();

    // What relies on an item that is left out is left out too.
    let mut users: Vec<Vec<usize>> = vec![Vec::new(); merged.len()];
    let mut owned = users.clone();
    for (at, Merged { item, .. }) in merged.iter().enumerate() {
        item.needs().for_each(|key| users[index[key]].push(at));
        index.get(item.owner.as_str()).iter().for_each(|&&owner| owned[owner].push(at));
    }
    let mut pending: Vec<usize> =
        (0..merged.len()).filter(|&at| merged[at].item.left_out.is_some()).collect();
    let mut roots: HashMap<usize, Reason> = HashMap::new();
    while let Some(at) = pending.pop() {
        let Item { label, place, left_out, .. } = &merged[at].item;
        let Reason { cause, help } = left_out.as_ref().expect("it is left out");
        let own = Reason::new(
            format!("it needs `{label}` ({place}), and that is left out: {cause}"),
            help,
        );
        let reason = roots.get(&at).cloned().unwrap_or(own);
        for &user in &users[at] {
            if merged[user].item.left_out.is_none() {
                merged[user].item.left_out = Some(reason.clone());
                roots.insert(user, reason.clone());
                pending.push(user);
            }
        }
    }

    let mut is_reached = vec![false; merged.len()];
    let mut pending: Vec<usize> =
        (0..merged.len()).filter(|&at| merged[at].item.is_wanted).collect();
    while let Some(at) = pending.pop() {
        if std::mem::replace(&mut is_reached[at], true) {
            continue;
        }
        let item = &merged[at].item;
        if item.left_out.is_none() {
            pending.extend(item.needs().map(|key| index[key]));
        }
        pending.extend(
            owned[at]
                .iter()
                .filter(|&&part| item.left_out.is_none() || merged[part].item.has_name()),
        );
    }
    let mut is_reached = is_reached.into_iter();
    merged.retain(|_| is_reached.next() == Some(true));
    merged
}

fn choose(group: &[(usize, &Item)], files: &[File], duplicates: &HashSet<String>) -> Merged {
    let is_wanted = group.iter().any(|(_, item)| item.is_wanted);
    // An unlisted function or variable is there only to be compared.
    let usable =
        group.iter().filter(|(_, item)| item.is_wanted || !is_wanted || item.kind != Kind::Value);
    let rank = |(_, item): &&(usize, &Item)| {
        (item.is_weak, if item.has_name() { 0 } else { item.position })
    };
    let &(file, chosen) = usable.min_by_key(rank).expect("a group has an item");
    let position = group.iter().map(|(_, item)| item.position).min().unwrap_or_default();
    let mut item = Item { is_wanted, position, ..chosen.clone() };

    let definitions: Vec<&(usize, &Item)> =
        group.iter().filter(|(_, item)| !item.is_weak).collect();
    let apart = "give each program a `Build` and a library of its own, or rename one of the two";
    let both = |a: usize, b: usize| format!("{} and {}", files[a.min(b)].0, files[a.max(b)].0);
    let differs = |(_, other): &&(usize, &Item)| {
        other.left_out.is_none()
            && !other.identity.is_empty()
            && !chosen.identity.is_empty()
            && other.identity != chosen.identity
    };
    let reason = if let Some((_, other)) =
        definitions.iter().find(|(_, item)| item.left_out.is_some()).filter(|_| item.has_name())
    {
        other.left_out.clone()
    } else if let Some((other_file, other)) = group.iter().find(differs) {
        let detail = match other.place == chosen.place {
            true => "they include it with different macros".to_owned(),
            false => format!("one has it at {}, the other at {}", chosen.place, other.place),
        };
        let help = format!(
            "if it is meant to be one, have both include one declaration of it; if not, {apart}"
        );
        Some(Reason::new(format!("{} disagree on it: {detail}", both(file, *other_file)), help))
    } else if let [a, b, ..] = definitions[..]
        && (chosen.is_per_file || duplicates.contains(&chosen.symbol))
    {
        let help = format!(
            "define it in one file, or name each copy with `CUDA_SYS_VARIABLE`; or {apart}"
        );
        Some(Reason::new(
            format!("{} each define their own", both(a.0, b.0)),
            if chosen.is_per_file { &help } else { apart },
        ))
    } else {
        None
    };
    item.left_out = item.left_out.or(reason);
    Merged { item, file }
}
