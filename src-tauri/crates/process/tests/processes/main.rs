//! Real processes, with this program as their guardian.
#![cfg(test)]

use libtest_mimic::{Arguments, Trial};

#[cfg(unix)]
macro_rules! trials {
    ($($test:ident),* $(,)?) => {
        pub fn trials() -> Vec<libtest_mimic::Trial> {
            vec![$(libtest_mimic::Trial::test(stringify!($test), || {
                tokio::runtime::Runtime::new()?.block_on($test());
                Ok(())
            })),*]
        }
    };
}

#[cfg(unix)]
mod environment;
#[cfg(target_os = "linux")]
mod fence;
#[cfg(unix)]
mod support;
#[cfg(target_os = "linux")]
mod trees;

fn main() {
    troupe_process::serve_as_guardian_if_asked();
    #[cfg(target_os = "linux")]
    trees::serve_as_host_if_asked();

    let suites: Vec<Vec<Trial>> = vec![
        #[cfg(unix)]
        environment::trials(),
        #[cfg(target_os = "linux")]
        fence::trials(),
        #[cfg(target_os = "linux")]
        trees::trials(),
    ];
    libtest_mimic::run(&Arguments::from_args(), suites.into_iter().flatten().collect()).exit();
}
