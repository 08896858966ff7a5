//! Files in a multipart request.

use std::sync::{Mutex, PoisonError};

use async_graphql::{Context, InputValueError, InputValueResult, Scalar, ScalarType, Value};

use crate::error::{Code, Result};
use crate::services;

const PREFIX: &str = "upload:";

/// The files of one request. Each can be taken once.
#[derive(Default)]
pub struct Uploads(Mutex<Vec<Option<services::Upload>>>);

impl Uploads {
    /// Gives the value that stands for the file among the variables.
    pub fn add(&mut self, upload: services::Upload) -> String {
        let all = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        all.push(Some(upload));
        format!("{PREFIX}{}", all.len() - 1)
    }
}

pub struct Upload(usize);

/// A file, sent as the GraphQL multipart request specification says.
#[Scalar]
impl ScalarType for Upload {
    fn parse(value: Value) -> InputValueResult<Self> {
        let position = if let Value::String(text) = &value {
            text.strip_prefix(PREFIX).and_then(|position| position.parse().ok())
        } else {
            None
        };
        position
            .map(Self)
            .ok_or_else(|| InputValueError::custom("a file must be sent as a part of a multipart request"))
    }

    fn to_value(&self) -> Value {
        Value::Null
    }
}

impl Upload {
    pub fn take(&self, context: &Context<'_>) -> Result<services::Upload> {
        let taken = context.data_opt::<Uploads>().and_then(|uploads| {
            uploads.0.lock().unwrap_or_else(PoisonError::into_inner).get_mut(self.0)?.take()
        });
        taken.ok_or_else(|| Code::BadRequest.because("The request has no such file, or uses one file twice"))
    }
}
