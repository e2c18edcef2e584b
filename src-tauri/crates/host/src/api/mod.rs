//! One client's connection: who it is, its calls, and the topics that it watches.

mod methods;
mod topics;

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};

use serde_json::Value;
use tokio::sync::{OnceCell, Semaphore, mpsc};
use tokio_util::sync::{CancellationToken, DropGuard};
use troupe_protocol::method::{self, Right};
use troupe_protocol::rpc::{self, Call};
use troupe_protocol::{ErrorCode, Result, Topic};

use crate::activity::Busy;
use crate::{Frame, Host, locked};

const OUTBOX: usize = 64;
const CALLS_AT_ONCE: usize = 64;
const REMEMBERED_KEYS: usize = 256;

pub struct Connection {
    host: Arc<Host>,
    /// Absent until it has shown a credential, so that a stranger cannot keep the host from idling out.
    caller: Mutex<Option<(Right, Busy)>>,
    outbox: mpsc::Sender<Frame>,
    watches: Mutex<HashMap<Topic, DropGuard>>,
    slots: Arc<Semaphore>,
}

/// The results of the latest calls that carried an idempotency key.
#[derive(Default)]
pub struct Keys(Mutex<VecDeque<(String, KeptResult)>>);

type KeptResult = Arc<OnceCell<Result<Value>>>;

impl Connection {
    /// Whatever arrives on the receiver goes to the client. Its watches end when it is dropped.
    pub fn open(host: Arc<Host>) -> (Arc<Self>, mpsc::Receiver<Frame>) {
        let (outbox, frames) = mpsc::channel(OUTBOX);
        let slots = Arc::new(Semaphore::new(CALLS_AT_ONCE));
        (Arc::new(Self { host, caller: Mutex::default(), outbox, watches: Mutex::default(), slots }), frames)
    }

    pub fn is_authenticated(&self) -> bool {
        self.right() > Right::None
    }

    /// A call goes on to its end even if the client leaves.
    pub async fn receive(self: &Arc<Self>, text: &str) {
        let call: Call = match serde_json::from_str(text) {
            Ok(call) => call,
            Err(error) => {
                let error = ErrorCode::InvalidInput.because(format!("That is not a JSON-RPC call: {error}."));
                return self.reply(&Value::Null, Err(error)).await;
            }
        };

        // These shape the connection itself, so their order matters.
        if call.method.starts_with("auth/") || call.method.starts_with("topic/") || !self.is_authenticated() {
            return self.answer(call).await;
        }
        let (connection, slot) = (self.clone(), self.slots.clone().acquire_owned().await);
        tokio::spawn(async move {
            connection.answer(call).await;
            drop(slot);
        });
    }

    async fn answer(&self, Call { id, method, params, key, .. }: Call) {
        let right = self.right();
        let dispatch = || method::dispatch(self, right, &method, params);
        let result = match key.filter(|_| right == Right::Person && !method.starts_with("topic/")) {
            Some(key) => {
                self.host.keys.result_of(format!("{method} {key}")).get_or_init(dispatch).await.clone()
            }
            None => dispatch().await,
        };
        self.reply(&id, result).await;
    }

    async fn reply(&self, id: &Value, result: Result<Value>) {
        let _ = self.outbox.send(rpc::reply(id, result).into()).await;
    }

    fn right(&self) -> Right {
        locked(&self.caller).as_ref().map_or(Right::None, |(right, _)| *right)
    }

    fn admit(&self, right: Right) {
        *locked(&self.caller) = Some((right, self.host.activity.begin()));
    }

    /// Ends the topic's earlier watch.
    fn replace_watch(&self, topic: Topic) -> CancellationToken {
        let cancel = CancellationToken::new();
        locked(&self.watches).insert(topic, cancel.clone().drop_guard());
        cancel
    }
}

impl Keys {
    fn result_of(&self, key: String) -> KeptResult {
        let mut keys = locked(&self.0);
        if let Some((_, result)) = keys.iter().find(|(known, _)| *known == key) {
            return result.clone();
        }
        let result = KeptResult::default();
        keys.push_front((key, result.clone()));
        keys.truncate(REMEMBERED_KEYS);
        result
    }
}
