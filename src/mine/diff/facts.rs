//! What is known of the two releases of a diff: from a whole index if there is one, else from the hunks.

use super::listing::Listing;
use crate::base::release::Release;
use crate::mine::dotted;
use crate::pack::index::{Entry, Index, Lookup};

#[derive(Clone, Copy)]
pub struct Facts<'a> {
    pub library: &'a str,
    pub from: Release,
    pub to: Release,
    pub listing: &'a Listing,
    pub known: Option<&'a Index>,
}

impl Facts<'_> {
    pub fn entry(&self, path: &str, release: Release) -> Option<Entry> {
        match self.known?.lookup(path, release) {
            Lookup::Present(entry) => Some(entry),
            Lookup::Absent { .. } | Lookup::Unknown => None,
        }
    }

    /// None where nothing tells.
    pub fn exists(&self, path: &str, release: Release) -> Option<bool> {
        match self.known.map(|known| known.lookup(path, release)) {
            Some(Lookup::Present(_)) => Some(true),
            Some(Lookup::Absent { .. }) => Some(false),
            _ if self.listing.lacks(path, release) => Some(false),
            _ => self.listing.has(path, release).then_some(true),
        }
    }

    /// Whether a fix may send users there.
    pub fn is_target(&self, path: &str) -> bool {
        dotted::is_public(path) && self.exists(path, self.to) != Some(false)
    }

    /// A name by which users may reach an object. Objects with none get no rule.
    pub fn public_name(&self, path: &str, release: Release) -> Option<String> {
        if dotted::is_public(path) {
            return Some(path.into());
        }
        self.listing.public_alias(path, release).map(String::from)
    }
}
