//! A project's requirements on the library and on what it needs: the start that they give, and their updates.

pub mod companion;
mod compatible;
mod formats;
pub mod kind;
pub mod left;
pub mod outcome;
pub mod packaging;
mod pin;
mod pin_file;
mod range;
pub mod scopes;
pub mod start;
pub mod target;
mod update;
pub mod upgrade;

pub use self::pin_file::{PinFile, Scope};
