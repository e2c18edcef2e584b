//! Credentials and links. They are looked up by their hash, so timing tells nothing about them.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use sha2::{Digest, Sha256};
use troupe_protocol::method::Right;
use troupe_protocol::{ErrorCode, Result};
use troupe_store::Change;

use crate::{Host, locked, now};

const LINK_LIFE: Duration = Duration::from_secs(5 * 60);
const BROWSER_LIFE: Duration = Duration::from_secs(30 * 24 * 60 * 60);

type Hash = Vec<u8>;

pub struct Auth {
    owner: String,
    /// Those that last no longer than this host.
    credentials: Arc<Mutex<HashMap<Hash, Right>>>,
    links: Mutex<HashMap<Hash, Instant>>,
}

/// An engine's credential, valid until this is dropped.
pub struct SessionToken {
    pub secret: String,
    credentials: Arc<Mutex<HashMap<Hash, Right>>>,
}

impl Auth {
    pub fn new() -> Self {
        let owner = new_secret();
        let credentials = Arc::new(Mutex::new(HashMap::from([(hash(&owner), Right::Person)])));
        Self { owner, credentials, links: Mutex::default() }
    }

    pub fn owner(&self) -> &str {
        &self.owner
    }

    pub fn session_token(&self) -> SessionToken {
        let secret = new_secret();
        locked(&self.credentials).insert(hash(&secret), Right::Engine);
        SessionToken { secret, credentials: self.credentials.clone() }
    }

    pub fn link_code(&self) -> String {
        let (code, mut links) = (new_secret(), locked(&self.links));
        links.retain(|_, made| made.elapsed() < LINK_LIFE);
        links.insert(hash(&code), Instant::now());
        code
    }
}

impl Drop for SessionToken {
    fn drop(&mut self) {
        locked(&self.credentials).remove(&hash(&self.secret));
    }
}

impl Host {
    pub(crate) async fn right_of(&self, credential: &str) -> Result<Right> {
        let hash = hash(credential);
        if let Some(right) = locked(&self.auth.credentials).get(&hash) {
            return Ok(*right);
        }
        match self.store.has_credential(&hash, now().saturating_sub(BROWSER_LIFE.as_millis() as u64)).await? {
            true => Ok(Right::Person),
            false => Err(ErrorCode::Unauthorized
                .because("That credential is not valid. Run `troupe open` for a link.")),
        }
    }

    /// Spends a link's code, and gives the browser a credential that outlives this host.
    pub(crate) async fn redeem(&self, code: &str) -> Result<String> {
        if locked(&self.auth.links).remove(&hash(code)).is_none_or(|made| made.elapsed() > LINK_LIFE) {
            return Err(ErrorCode::Unauthorized
                .because("That link is used or expired. Run `troupe open` for a new one."));
        }
        let credential = new_secret();
        self.store.commit(vec![Change::Credential(hash(&credential), now())]).await?;
        Ok(credential)
    }
}

fn new_secret() -> String {
    format!("{}{}", uuid::Uuid::new_v4().simple(), uuid::Uuid::new_v4().simple())
}

fn hash(secret: &str) -> Hash {
    Sha256::digest(secret).to_vec()
}
