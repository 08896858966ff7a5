//! The `converge` binary.

mod checks;
mod cli;
mod error;
mod graphql;
mod http;
mod jobs;
mod limits;
mod metrics;
mod overlay;
mod serve;
mod services;
mod sources;
mod store;
mod survey_page;

use std::process::ExitCode;

/// The system allocator gives large blocks back to the kernel at once, and pays to get them again.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    for name in sources::UNWANTED_VARIABLES {
        #[expect(unsafe_code, reason = "no other thread has been started, so none can be reading them")]
        unsafe {
            std::env::remove_var(name);
        }
    }
    cli::main()
}
