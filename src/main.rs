use std::process::ExitCode;

/// Parsing is mostly small allocations, and this also serves those of the parser's C code where it can.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    msmigrate::cli::runtime::start(msmigrate::cli::run).into()
}
