//! Named gates at which replies wait.

use std::collections::HashMap;

use tokio::sync::watch;

use crate::Gate;

#[derive(Default)]
pub(super) struct Gates(watch::Sender<HashMap<String, State>>);

#[derive(Default)]
struct State {
    open: bool,
    waiting: usize,
}

/// A stopped engine hangs up, which drops its reply; it must not count towards a meeting after that.
struct Waiting<'a>(&'a Gates, &'a str);

impl Gates {
    pub fn open(&self, name: &str) {
        self.change(name, |state| state.open = true);
    }

    pub async fn pass(&self, gate: Option<&Gate>) {
        let Some(Gate { name, opens_at }) = gate else { return };
        self.change(name, |state| {
            state.waiting += 1;
            state.open |= opens_at.is_some_and(|needed| state.waiting >= needed);
        });

        let _waiting = Waiting(self, name);
        let mut states = self.0.subscribe();
        states.wait_for(|states| states[name].open).await.expect("the sender outlives this call");
    }

    fn change(&self, name: &str, change: impl FnOnce(&mut State)) {
        self.0.send_modify(|states| change(states.entry(name.to_owned()).or_default()));
    }
}

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        self.0.change(self.1, |state| state.waiting -= 1);
    }
}
