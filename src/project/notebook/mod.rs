//! A Jupyter notebook: where its cells' sources stand in its JSON. Outputs are passed over and never built.

mod source;

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use self::source::{Source, span_in};
use crate::base::sources::Unreadable;
use crate::base::text::{self, Edit, Lines};
use crate::syntax::cells;

/// For each cell's number, the line of the file on which each of its lines stands.
pub type FileLines = BTreeMap<usize, Vec<usize>>;

#[derive(Deserialize)]
#[serde(expecting = "a notebook")]
struct Stored<'a> {
    nbformat: Option<u64>,
    #[serde(borrow)]
    cells: Option<Vec<StoredCell<'a>>>,
    metadata: Option<Metadata>,
}

#[derive(Deserialize)]
#[serde(expecting = "a cell")]
struct StoredCell<'a> {
    cell_type: String,
    #[serde(borrow)]
    source: Option<&'a RawValue>,
    metadata: Option<Metadata>,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "metadata")]
struct Metadata {
    kernelspec: Value,
    language_info: Value,
    vscode: Value,
}

impl Metadata {
    fn allows_python(&self) -> bool {
        let names = [
            &self.kernelspec["language"],
            &self.language_info["name"],
            &self.vscode["languageId"],
        ];
        let language = names
            .into_iter()
            .filter_map(Value::as_str)
            .find(|name| !name.is_empty());
        language.is_none_or(|name| name.to_lowercase().contains("python"))
    }
}

pub struct Notebook<'a> {
    json: &'a str,
    /// The code cells in Python, by number.
    sources: BTreeMap<usize, Source<'a>>,
}

impl<'a> Notebook<'a> {
    pub fn parse(json: &'a str) -> Result<Self, Unreadable> {
        const REPAIR: &str = "repair the file, which may hold a merge conflict or be cut short, until Jupyter opens it";
        let refuse = |cause: String, advice: &str, offset| Unreadable {
            cause,
            advice: advice.into(),
            lossy: Some(json.into()),
            offset,
        };
        let stored: Stored = serde_json::from_str(json).map_err(|error| {
            let line = json
                .split_inclusive('\n')
                .take(error.line().saturating_sub(1))
                .map(str::len)
                .sum();
            let fault = if error.is_data() {
                "the file is not a notebook"
            } else {
                "the notebook is not valid JSON"
            };
            refuse(format!("{fault}: {error}"), REPAIR, line)
        })?;
        if let Some(version) = stored.nbformat.filter(|&version| version != 4) {
            let cause = format!(
                "the notebook is in nbformat {version}, and msmigrate reads only nbformat 4"
            );
            return Err(refuse(
                cause,
                "convert it with `jupyter nbconvert --to notebook --inplace FILE`",
                0,
            ));
        }
        let all = stored
            .cells
            .ok_or_else(|| refuse("the notebook has no list of cells".into(), REPAIR, 0))?;
        let is_python =
            |metadata: &Option<Metadata>| metadata.as_ref().is_none_or(Metadata::allows_python);
        let mut sources = BTreeMap::new();
        for (number, cell) in (1..).zip(all).filter(|_| is_python(&stored.metadata)) {
            if !["code", "markdown", "raw"].contains(&cell.cell_type.as_str()) {
                let cause = format!("cell {number} has the unknown type `{}`", cell.cell_type);
                let advice = "make its `cell_type` one of code, markdown and raw";
                let place = cell
                    .source
                    .map_or(0, |raw| span_in(json, raw.get()).start());
                return Err(refuse(cause, advice, place));
            }
            let Some(raw) = cell
                .source
                .filter(|_| cell.cell_type == "code" && is_python(&cell.metadata))
            else {
                continue;
            };
            let source =
                Source::parse(raw.get()).filter(|source| !cells::is_reserved_in(&source.text));
            let unusable = || {
                let cause = format!("the source of cell {number} is not ordinary text");
                refuse(
                    cause,
                    "type the cell again in Jupyter",
                    span_in(json, raw.get()).start(),
                )
            };
            sources.insert(number, source.ok_or_else(unusable)?);
        }
        Ok(Self { json, sources })
    }

    pub fn python(&self) -> String {
        cells::join(
            self.sources
                .iter()
                .map(|(&number, source)| (number, source.text.as_str())),
        )
    }

    /// The JSON with the cells of `edited`. None if the edits of `python` have not kept to the author's code.
    pub fn with_code(&self, python: &str, edited: &str) -> Option<String> {
        let (old, new) = (cells::split(python), cells::split(edited));
        // A pin in a magic may change, but no magic may come or go.
        let hidden = |text| cells::hidden_lines(text).map(|(kind, _)| kind);
        if !old
            .iter()
            .map(|cell| cell.0)
            .eq(new.iter().map(|cell| cell.0))
            || !hidden(python).eq(hidden(edited))
        {
            return None;
        }
        let mut edits = Vec::new();
        for (_, (number, mut code)) in old.into_iter().zip(new).filter(|(old, new)| old != new) {
            // IPython refuses a cell magic with no body.
            if code.trim_start().starts_with("%%") && code.trim().lines().count() == 1 {
                code = format!("{}\npass", code.trim_end());
            }
            let source = self
                .sources
                .get(&number)
                .filter(|_| !cells::is_reserved_in(&code))?;
            edits.push(Edit::replace(
                span_in(self.json, source.raw),
                source.rewritten(&code),
            ));
        }
        Some(text::apply(self.json, &edits))
    }

    pub fn file_lines(&self) -> FileLines {
        let lines = Lines::new(self.json);
        let line_of = |raw| lines.line(span_in(self.json, raw).start());
        let mut cells = FileLines::new();
        for (&number, source) in &self.sources {
            cells.insert(number, source.raw_lines().map(line_of).collect());
        }
        cells
    }
}
