//! Keeps a host behind the window for as long as the window is open.

use std::{
    env,
    pin::pin,
    time::{Duration, Instant},
};

use anyhow::Result;
use tauri::Url;
use tokio::time::{sleep, timeout};
use troupe_client::{Client, Home};
use troupe_protocol::method::AuthLink;

use crate::{notice::Notice, window::Window};

/// A start that takes longer is announced; a usual one goes straight to the UI.
const SLOW_START: Duration = Duration::from_secs(2);
/// A host that lived this long was not failing at start, so its successor starts without delay.
const HEALTHY_LIFE: Duration = Duration::from_secs(30);
const SHORTEST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);

pub async fn attend(home: troupe_protocol::Result<Home>, window: Window) {
    let home = match home {
        Ok(home) => home,
        Err(error) => return window.show_notice(&Notice::Failed(error.message)),
    };

    let mut pause = SHORTEST_PAUSE;
    loop {
        let mut connecting = pin!(connect(&home));
        let connected = match timeout(SLOW_START, &mut connecting).await {
            Ok(connected) => connected,
            Err(_) => {
                if !window.is_open() {
                    window.show_notice(&Notice::Starting);
                }
                connecting.await
            }
        };

        match connected {
            Ok((mut client, link)) => {
                window.show_host(link);
                // The open connection also keeps a host that was started on demand from idling out.
                let since = Instant::now();
                client.closed().await;
                if since.elapsed() > HEALTHY_LIFE {
                    pause = SHORTEST_PAUSE;
                }
            }
            Err(error) => window.show_notice(&Notice::Failed(format!("{error:#}"))),
        }

        sleep(pause).await;
        pause = LONGEST_PAUSE.min(pause * 2);
    }
}

async fn connect(home: &Home) -> Result<(Client, Url)> {
    let program = env::current_exe()?.with_file_name(format!("troupe{}", env::consts::EXE_SUFFIX));
    let mut client = Client::start_or_connect(home, &program).await?;
    let link = client.call(AuthLink {}).await?.url.parse()?;
    Ok((client, link))
}
