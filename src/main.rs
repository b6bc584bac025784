mod migrate;
mod pack;
mod program;
mod python;

fn main() {}
