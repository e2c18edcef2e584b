//! Secret values, in the system's keyring and nowhere else.

use keyring::{Entry, Error};
use troupe_protocol::{ErrorCode, Result};

const SERVICE: &str = "troupe";
const PROBE_LIMIT: std::time::Duration = std::time::Duration::from_secs(10);

pub async fn get(account: &str) -> Result<Option<String>> {
    with_entry(account, |entry| match entry?.get_password() {
        Err(Error::NoEntry) => Ok(None),
        found => found.map(Some),
    })
    .await
}

pub async fn set(account: &str, value: &str) -> Result<()> {
    let value = value.to_owned();
    with_entry(account, move |entry| entry?.set_password(&value)).await
}

pub async fn remove(account: &str) -> Result<()> {
    with_entry(account, |entry| match entry.and_then(|entry| entry.delete_credential()) {
        Err(Error::NoEntry | Error::NoDefaultStore) => Ok(()),
        removed => removed,
    })
    .await
}

/// A keyring that does not exist yet still answers reads, so only a write shows that it works.
pub async fn probe() -> Result<String> {
    let locked =
        |_| ErrorCode::Keyring.because("The keyring does not answer. It may be waiting to be unlocked.");
    tokio::time::timeout(PROBE_LIMIT, set("probe", "probe")).await.map_err(locked)??;
    remove("probe").await?;
    Ok("It stores secrets.".to_owned())
}

async fn with_entry<T: Send + 'static>(
    account: &str,
    call: impl FnOnce(keyring::Result<Entry>) -> keyring::Result<T> + Send + 'static,
) -> Result<T> {
    let account = account.to_owned();
    let result = tokio::task::spawn_blocking(move || call(Entry::new(SERVICE, &account)))
        .await
        .map_err(crate::failed)?;
    result.map_err(|error| {
        ErrorCode::Keyring.because(match error {
            Error::NoDefaultStore => "This system has no keyring that Troupe can reach.".to_owned(),
            error => format!("The keyring refused: {error}."),
        })
    })
}
