//! What two sequences of lines or words have in common.

use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput};

/// How many equal lines stand around a change in a hunk.
pub const CONTEXT_LINES: usize = 3;

/// Items of the old sequence, and those that stand for them in the new one.
#[derive(Clone)]
pub struct Run {
    pub old: Range<usize>,
    pub new: Range<usize>,
    pub is_equal: bool,
}

/// For git only LF ends a line, and a CR is content.
pub fn lines(text: &[u8]) -> Vec<&[u8]> {
    text.split_inclusive(|&byte| byte == b'\n').collect()
}

/// Equal and changed runs in turn, which cover both sequences.
pub fn runs(old: &[&str], new: &[&str]) -> Vec<Run> {
    let old: Vec<&[u8]> = old.iter().map(|item| item.as_bytes()).collect();
    let new: Vec<&[u8]> = new.iter().map(|item| item.as_bytes()).collect();
    runs_of_bytes(&old, &new)
}

pub fn runs_of_bytes(old: &[&[u8]], new: &[&[u8]]) -> Vec<Run> {
    let mut input = InternedInput::default();
    input.update_before(old.iter().copied());
    input.update_after(new.iter().copied());
    let mut diff = Diff::compute(Algorithm::Myers, &input);
    diff.postprocess_no_heuristic(&input);

    let mut runs = Vec::new();
    let (mut old_end, mut new_end) = (0, 0);
    for hunk in diff.hunks() {
        let changed = Run {
            old: hunk.before.start as usize..hunk.before.end as usize,
            new: hunk.after.start as usize..hunk.after.end as usize,
            is_equal: false,
        };
        runs.push(equal(old_end, new_end, changed.old.start - old_end));
        (old_end, new_end) = (changed.old.end, changed.new.end);
        runs.push(changed);
    }
    runs.push(equal(old_end, new_end, old.len() - old_end));
    runs.retain(|run| !run.old.is_empty() || !run.new.is_empty());
    runs
}

/// The changed runs with their context. Those whose contexts meet share a hunk.
pub fn hunks(runs: &[Run]) -> Vec<Vec<Run>> {
    let mut hunks = Vec::new();
    let mut open: Vec<Run> = Vec::new();
    for (position, run) in runs.iter().enumerate() {
        let is_between = position > 0 && position + 1 < runs.len();
        if !run.is_equal || is_between && run.old.len() <= 2 * CONTEXT_LINES {
            open.push(run.clone());
            continue;
        }
        let shown = run.old.len().min(CONTEXT_LINES);
        if position > 0 {
            open.push(equal(run.old.start, run.new.start, shown));
            hunks.push(std::mem::take(&mut open));
        }
        if position + 1 < runs.len() {
            open.push(equal(run.old.end - shown, run.new.end - shown, shown));
        }
    }
    if !open.is_empty() {
        hunks.push(open);
    }
    hunks
}

fn equal(old: usize, new: usize, length: usize) -> Run {
    Run {
        old: old..old + length,
        new: new..new + length,
        is_equal: true,
    }
}
