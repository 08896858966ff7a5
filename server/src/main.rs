//! The `converge` binary.

mod cli;

use std::process::ExitCode;

/// The system allocator gives large blocks back to the kernel at once, and pays to get them again.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    cli::main()
}
