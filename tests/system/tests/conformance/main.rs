//! What every engine's driver must do, tried on the built `troupe` and each real engine.
//!
//! What is expected of an engine follows from the abilities that it declares. Starting an engine is the main
//! cost, so each scenario holds several turns in one session.

#![cfg(test)]
#![cfg(unix)]

mod approvals;
mod confinement;
mod conversation;
mod faults;
mod lifetime;
mod memory;
mod only;
mod support;
mod tasks;

macro_rules! suite {
    ($($name:ident: $engine:ident),*) => {$(
        mod $name {
            scenarios! { $engine:
                approvals::approve,
                approvals::deny,
                approvals::plan_mode,
                confinement::read_only_fenced,
                confinement::read_only_unfenced,
                tasks::task_works,
                tasks::task_fenced,
                tasks::task_unfenced,
                conversation::tools,
                conversation::prompts,
                faults::provider_faults,
                faults::process_faults,
                faults::unavailable,
                lifetime::stop,
                lifetime::restart,
                memory::tune_fork_compact,
                memory::import
            }
        }
    )*};
}

macro_rules! scenarios {
    ($engine:ident: $($module:ident::$scenario:ident),*) => {$(
        #[tokio::test]
        async fn $scenario() {
            crate::support::in_time(crate::$module::$scenario(troupe_stage::Engine::$engine)).await;
        }
    )*};
}

suite!(claude: Claude, codex: Codex, copilot: Copilot, gemini: Gemini, opencode: OpenCode, grok: Grok);
