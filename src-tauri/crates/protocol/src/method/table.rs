//! The macro behind the method table.

use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use ts_rs::TS;

use crate::{ErrorCode, Result};

/// What a caller must hold. Each includes those before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Right {
    None,
    /// An engine's session token: it reads a session or a run whose id it knows, and changes nothing.
    Engine,
    Person,
}

/// Implemented by each method's parameters.
pub trait Method: Serialize + DeserializeOwned + TS + 'static {
    const NAME: &str;
    const RIGHT: Right;
    const DOCS: &str;
    type Output: Serialize + DeserializeOwned + TS + 'static;
}

pub trait Handle<M: Method> {
    fn handle(&self, params: M) -> impl Future<Output = Result<M::Output>> + Send;
}

pub trait MethodVisitor {
    fn visit<M: Method>(&mut self);
}

pub(super) async fn call<M: Method>(api: &impl Handle<M>, held: Right, params: Value) -> Result<Value> {
    if held < M::RIGHT {
        return Err(match held {
            Right::None => ErrorCode::Unauthorized.because("Call auth/hello with a credential first."),
            _ => {
                ErrorCode::Forbidden.because(format!("Only a person may call {}, never an engine.", M::NAME))
            }
        });
    }

    let params = if params.is_null() { Value::Object(Default::default()) } else { params };
    let params = serde_json::from_value(params).map_err(|error| {
        ErrorCode::InvalidInput.because(format!("Bad parameters for {}: {error}.", M::NAME))
    })?;
    let output = api.handle(params).await?;
    serde_json::to_value(output).map_err(|error| ErrorCode::Internal.because(error.to_string()))
}

macro_rules! methods {
    ($($(#[doc = $docs:literal])* $name:literal $right:ident $params:ident -> $output:ty;)*) => {
        $(impl Method for $params {
            const NAME: &str = $name;
            const RIGHT: Right = Right::$right;
            const DOCS: &str = concat!($($docs),*);
            type Output = $output;
        })*

        /// Checks the caller's right, decodes the parameters and calls the method.
        pub async fn dispatch<Api: $(Handle<$params> +)*>(
            api: &Api,
            held: Right,
            name: &str,
            params: serde_json::Value,
        ) -> crate::Result<serde_json::Value> {
            match name {
                $($name => Box::pin(table::call::<$params>(api, held, params)).await,)*
                _ => Err(crate::ErrorCode::UnknownMethod.because(format!("There is no method \"{name}\"."))),
            }
        }

        pub fn visit_all(visitor: &mut impl MethodVisitor) {
            $(visitor.visit::<$params>();)*
        }
    };
}

pub(super) use methods;
