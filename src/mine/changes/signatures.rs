//! Compares the signatures of all that two releases have in common.

use super::defaults::{self, Declared};
use super::parameters;
use crate::mine::candidate::{Candidate, Proposal, Signal};
use crate::mine::dotted::last_part;
use crate::mine::public_surface::{Object, Surface};
use crate::pack::rule::Change;
use crate::syntax::signature::Signature;

pub fn between(old: &Surface, new: &Surface) -> Vec<Candidate> {
    let mut candidates = Vec::new();
    for object in old.objects.values() {
        let Some((api, successor)) = object
            .paths
            .iter()
            .find_map(|path| Some((path, new.object(path)?)))
        else {
            continue;
        };
        let (Some(before), Some(after)) = (&object.entry.signature, &successor.entry.signature)
        else {
            continue;
        };
        if before == after || object.entry.kind != successor.entry.kind {
            continue;
        }
        let mut found = Vec::new();
        for (change, action) in parameters::changes(before, after, new.release) {
            found.push((change, action, parameters::RISK));
        }
        let edits = defaults::to_keep(
            &declared(before, object, old),
            &declared(after, successor, new),
        );
        if !edits.is_empty() {
            found.push((
                Change::Meaning(new.release),
                Proposal::Arguments {
                    rename: None,
                    edits,
                },
                defaults::RISK,
            ));
        }
        let evidence = Signal::Surface.evidence(
            new.release,
            &new.file(&successor.entry),
            last_part(api),
            None,
        );
        for (change, action, risk) in found {
            let candidate = Candidate::new(api, change, action, risk, evidence.clone());
            candidates.push(Candidate {
                old_signature: Some(before.clone()),
                ..candidate
            });
        }
    }
    candidates
}

fn declared<'s>(signature: &'s Signature, object: &Object, surface: &Surface<'s>) -> Declared<'s> {
    match surface.definition(&object.entry.canonical) {
        Some(code) => Declared {
            signature,
            special_values: &code.special_values,
            text: surface.text(code),
        },
        None => Declared::without_code(signature),
    }
}
