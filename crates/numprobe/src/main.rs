use std::process::ExitCode;

// The system's allocator gives large tensors back at once, and then pays for their pages again.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    numprobe::__main(std::env::args_os().collect()).into()
}
