mod migrate;
mod pack;
mod program;
mod project;
mod python;
mod report;

fn main() {}
