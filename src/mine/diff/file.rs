//! A changed module of the library, with both of its sides read.

use super::aliases::FileAliases;
use super::fragment::Fragment;
use super::hunk::{Hunk, Tag};
use super::outline::Outline;
use super::package::Package;
use super::patch::FilePatch;
use crate::mine::distribution::ModulePath;

pub struct ChangedFile<'p> {
    pub hunks: &'p [Hunk<'p>],
    pub old: Option<Side>,
    pub new: Option<Side>,
}

pub struct Side {
    pub place: ModulePath,
    /// One for each hunk.
    pub fragments: Vec<Fragment>,
    pub outline: Outline,
    pub aliases: FileAliases,
}

impl Side {
    fn read(place: ModulePath, hunks: &[Hunk], side: Tag) -> Self {
        let fragments: Vec<_> = hunks.iter().map(|hunk| Fragment::of(hunk, side)).collect();
        let outline = Outline::of(hunks, &fragments, side, &place);
        Self {
            aliases: FileAliases::of(&fragments, &place),
            place,
            fragments,
            outline,
        }
    }

    pub fn path(&self, name: &str) -> String {
        format!("{}.{name}", self.place.dotted)
    }
}

impl<'p> ChangedFile<'p> {
    /// A rename that is a coincidence gives two: a deleted file and a new one.
    pub fn read(patch: &'p FilePatch<'p>, package: &Package) -> Vec<Self> {
        let side = |path: &Option<String>, tag| {
            Some(Side::read(
                package.module(path.as_ref()?)?,
                &patch.hunks,
                tag,
            ))
        };
        let (hunks, old, new) = (
            &patch.hunks[..],
            side(&patch.old, Tag::Removed),
            side(&patch.new, Tag::Added),
        );
        if patch.old != patch.new
            && old
                .as_ref()
                .zip(new.as_ref())
                .is_some_and(|(old, new)| are_strangers(old, new))
        {
            return vec![
                Self {
                    hunks,
                    old,
                    new: None,
                },
                Self {
                    hunks,
                    old: None,
                    new,
                },
            ];
        }
        vec![Self { hunks, old, new }]
    }

    pub fn both(&self) -> Option<(&Side, &Side)> {
        self.old.as_ref().zip(self.new.as_ref())
    }
}

/// Git pairs files by their lines, so two short ones with the same licence header look like a rename.
fn are_strangers(old: &Side, new: &Side) -> bool {
    let mut statements = old
        .fragments
        .iter()
        .flat_map(|fragment| &fragment.statements);
    let names = &old.outline.bindings;
    old.place.dotted != new.place.dotted
        && !names.is_empty()
        && !statements.any(|statement| statement.change.is_none() && !statement.is_import())
        && names.iter().all(|(name, binding)| {
            binding.change.is_none() || !new.outline.bindings.contains_key(name)
        })
        && names.values().any(|binding| binding.change.is_some())
}
