//! Reports the code of a notebook that the engine could not see.

use super::finding::{Finding, Left, Status};
use crate::base::sources::FileId;
use crate::pack::rule::{Impact, SYNTAX_ERROR};
use crate::program::modules::Modules;
use crate::syntax::cells::{Hidden, hidden_lines};

pub fn unchecked_cells(modules: &Modules, file: FileId) -> Vec<Finding> {
    let faults = hidden_lines(modules.text(file)).filter(|(kind, _)| *kind == Hidden::Fault);
    let finding = |(_, span)| Finding {
        rule: SYNTAX_ERROR.into(),
        api: modules.library().into(),
        message: "code in this cell could not be checked".into(),
        impact: Impact::Unchecked,
        status: Status::Manual(Left {
            cause: SYNTAX_ERROR,
            reason: "it is not valid Python, even with IPython's magics; the other cells were checked".into(),
            advice: "Repair the cell, or make it a Markdown cell, and run msmigrate again.".into(),
        }),
        before: modules.original(file, span),
        after: span,
    };
    faults.filter(|_| modules.plan.reports(SYNTAX_ERROR)).map(finding).collect()
}
