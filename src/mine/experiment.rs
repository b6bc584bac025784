//! One call from an example of the library's own, as `execute/mining/examples.py` reduces it.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::dotted::{last_part, mentions};
use super::public_surface::Surface;
use crate::syntax::signature::{ParameterKind, Signature};

/// The variable in which a program leaves the result of its call.
pub const RESULT: &str = "result";

#[derive(Clone, Deserialize)]
pub struct Experiment {
    pub api: String,
    /// The statements that the call needs.
    setup: Vec<String>,
    call: String,
    callee: String,
    /// The API itself is called, and not an object that it made.
    pub is_direct: bool,
    pub arguments: Vec<Argument>,
    /// The expressions of the arguments and of the receiver.
    inputs: Vec<String>,
    /// The library's classes of which the example makes objects.
    pub classes: Vec<String>,
}

#[derive(Clone, Deserialize)]
pub struct Argument {
    pub keyword: Option<String>,
    /// The type of a number, a list or a tuple that is written out.
    pub written: Option<String>,
}

impl Experiment {
    pub fn program(&self) -> String {
        program(&self.setup, &self.call)
    }

    pub fn repeating_program(&self) -> String {
        self.program() + &program(&[], &self.call)
    }

    /// Gives the arrays that go into the call. If it has other results in two releases, the call is not to blame.
    pub fn input_program(&self) -> String {
        let is_array = "hasattr(type(it), '__array__') or hasattr(type(it), 'asnumpy')";
        program(
            &self.setup,
            &format!("[it for it in [{}] if {is_array}]", self.inputs.join(", ")),
        )
    }

    /// What is left without the API. If this fails in a release, a fix for the API cannot be tried there.
    pub fn program_without_api(&self) -> String {
        let name = last_part(&self.api);
        let mut kept = Vec::new();
        for statement in &self.setup {
            let is_import = statement.starts_with("import ") || statement.starts_with("from ");
            match (mentions(statement, name), is_import) {
                (false, _) => kept.push(statement.clone()),
                (true, true) => {}
                (true, false) => return program(&kept, "None"),
            }
        }
        let inputs: Vec<&str> = self
            .inputs
            .iter()
            .map(String::as_str)
            .filter(|it| !mentions(it, name))
            .collect();
        program(&kept, &format!("len([{}])", inputs.join(", ")))
    }

    /// The same call with a keyword for each argument, which shows whether their names still hold.
    pub fn by_keyword(&self, signature: &Signature) -> Option<Self> {
        let mut named = self.clone();
        let mut written = Vec::new();
        for (position, (argument, value)) in
            named.arguments.iter_mut().zip(&self.inputs).enumerate()
        {
            if argument.keyword.is_none() {
                let parameter = signature.parameters.get(position);
                let parameter = parameter.filter(|it| it.kind == ParameterKind::Either)?;
                argument.keyword = Some(parameter.name.clone());
            }
            written.push(format!("{}={value}", argument.keyword.as_ref()?));
        }
        named.call = format!("{}({})", self.callee, written.join(", "));
        self.is_direct.then_some(named)
    }

    /// Releases may draw other numbers from one seed.
    pub fn sets_seed(&self) -> bool {
        self.program().to_lowercase().contains("seed")
    }
}

fn program(setup: &[String], result: &str) -> String {
    let mut text = String::new();
    for statement in setup {
        text.extend([statement, "\n"]);
    }
    text + &format!("{RESULT} = {result}\n")
}

/// The usual path of each public object, and whether its source has an example, which is worth an import.
pub fn documented(surface: &Surface) -> BTreeMap<String, bool> {
    let mut apis = BTreeMap::new();
    for (canonical, object) in &surface.objects {
        let definition = surface.definition(canonical);
        let has_example =
            definition.is_some_and(|definition| surface.text(definition).contains(">>>"));
        apis.extend(object.paths.first().map(|path| (path.clone(), has_example)));
    }
    apis
}
