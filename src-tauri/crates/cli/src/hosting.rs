//! Commands about the host itself: `host` and `open`.

use std::time::Duration;

use troupe_client::{Client, Home};
use troupe_protocol::method::{AuthLink, HostStatus, HostStay, HostStop};
use troupe_protocol::{ErrorCode, Result, VERSION};

use crate::arguments::HostCommand;
use crate::output::{Exit, Output, progress};
use crate::{Terminal, system_error};

pub async fn connect(home: &Home) -> Result<Client> {
    let client = Client::start_or_connect(home, &std::env::current_exe().map_err(system_error)?).await?;
    let running = &client.status().version;
    if running != VERSION {
        progress(&format!(
            "The host is version {running} and this is {VERSION}. Run `troupe host stop` once it is idle."
        ));
    }
    Ok(client)
}

pub async fn host(home: &Home, command: HostCommand, output: Output) -> Result<Exit> {
    match command {
        HostCommand::Start => {
            let status = connect(home).await?.call(HostStay {}).await?;
            Ok(output.result(&status, || describe(&status)))
        }
        HostCommand::Status => {
            let absent =
                || ErrorCode::HostUnreachable.because("No host runs. `troupe host start` starts one.");
            let client = Client::find(home).await?.ok_or_else(absent)?;
            Ok(output.result(client.status(), || describe(client.status())))
        }
        HostCommand::Stop => stop(home, output).await,
    }
}

async fn stop(home: &Home, output: Output) -> Result<Exit> {
    let Some(mut client) = Client::find(home).await? else {
        let nothing = serde_json::json!({"pid": null, "url": null, "version": null});
        return Ok(output.result(&nothing, || "No host was running.".to_owned()));
    };
    let stopped = home.last_address().map(|address| address.credential);
    match client.call(HostStop {}).await {
        // It may be gone before its reply is out.
        Err(error) if error.code != ErrorCode::HostUnreachable => return Err(error),
        _ => client.closed().await,
    }
    // An open window starts the next host at once, which then has another credential.
    while home.has_host() && home.last_address().map(|address| address.credential) == stopped {
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
    Ok(output.result(client.status(), || "The host has stopped.".to_owned()))
}

pub fn describe(status: &HostStatus) -> String {
    format!("Troupe {} serves {} as process {}.", status.version, status.url, status.pid)
}

impl Terminal {
    pub async fn print_link(&mut self) -> Result<Exit> {
        let link = self.client.call(AuthLink {}).await?;
        Ok(self.output.result(&link, || link.url.clone()))
    }

    pub async fn open_browser(&mut self) -> Result<Exit> {
        let link = self.client.call(AuthLink {}).await?;
        let text = match open::that_detached(&link.url) {
            Ok(()) => format!(
                "Opening your browser. If none appears, use this link, which works once:\n{}",
                link.url
            ),
            Err(error) => format!(
                "No browser could be opened ({error}). Use this link, which works once:\n{}",
                link.url
            ),
        };
        Ok(self.output.result(&link, || text))
    }
}
