//! Reports the code of a notebook that the engine could not see.

use super::finding::{Finding, Left, Status};
use crate::base::sources::{At, FileId};
use crate::infer::context::Infer;
use crate::pack::rule::{Impact, SYNTAX_ERROR};
use crate::syntax::cells::{Hidden, hidden_lines};

pub fn unchecked_cells(infer: &Infer, file: FileId) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (kind, span) in hidden_lines(infer.program.text(file)) {
        if kind != Hidden::Fault || !infer.plan.reports(SYNTAX_ERROR) {
            continue;
        }
        let status = Status::Manual(Left {
            cause: SYNTAX_ERROR,
            reason:
                "it is not valid Python, even with IPython's magics; the other cells were checked"
                    .into(),
            advice: "Repair the cell, or make it a Markdown cell, and run msmigrate again.".into(),
        });
        let message = "code in this cell could not be checked";
        let finding = Finding::new(
            SYNTAX_ERROR,
            &infer.plan.pack.library,
            message,
            Impact::Unchecked,
            status,
            span,
        );
        findings.push(Finding {
            before: infer.program.original(At { file, span }),
            ..finding
        });
    }
    findings
}
