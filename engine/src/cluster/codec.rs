//! Carries Converge's own operators in Ballista's messages.

use std::fmt;
use std::sync::Arc;

use ballista_core::serde::BallistaPhysicalExtensionCodec;
use datafusion::common::exec_err;
use datafusion::error::{DataFusionError, Result};
use datafusion::execution::TaskContext;
use datafusion_proto::physical_plan::{
    ComposedPhysicalExtensionCodec, PhysicalExtensionCodec, PhysicalProtoConverterExtension,
};
use serde::{Deserialize, Serialize};

use super::reading::{ReadFile, Request};
use crate::Engine;
use crate::plans::Plan;
use crate::plans::firsts::Firsts;

/// Another version could read a file differently.
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Operators that it decodes work with this engine. With none, it only encodes.
pub(super) fn new(engine: Option<Engine>) -> Arc<dyn PhysicalExtensionCodec> {
    let ballista = Arc::new(BallistaPhysicalExtensionCodec::default());
    Arc::new(ComposedPhysicalExtensionCodec::new(vec![ballista, Arc::new(Codec(engine))]))
}

#[derive(Serialize, Deserialize)]
enum Operator {
    Firsts { rows: Vec<usize> },
    ReadFile(Box<Request>),
}

struct Codec(Option<Engine>);

impl PhysicalExtensionCodec for Codec {
    fn try_encode(
        &self,
        node: Plan,
        out: &mut Vec<u8>,
        _: &dyn PhysicalProtoConverterExtension,
    ) -> Result<()> {
        let operator = if let Some(firsts) = node.downcast_ref::<Firsts>() {
            Operator::Firsts { rows: firsts.rows.clone() }
        } else if let Some(read) = node.downcast_ref::<ReadFile>() {
            Operator::ReadFile(Box::new(read.request.clone()))
        } else {
            return exec_err!("{} cannot be sent to a cluster", node.name());
        };
        serde_json::to_writer(out, &(VERSION, operator)).map_err(external)
    }

    fn try_decode(
        &self,
        bytes: &[u8],
        inputs: &[Plan],
        _: &TaskContext,
        _: &dyn PhysicalProtoConverterExtension,
    ) -> Result<Plan> {
        match (serde_json::from_slice::<(String, Operator)>(bytes).map_err(external)?, &self.0) {
            ((version, _), _) if version != VERSION => exec_err!("Converge {version} sent work to {VERSION}"),
            ((_, Operator::Firsts { rows }), Some(engine)) if !inputs.is_empty() => {
                Ok(Firsts::over(inputs.to_vec(), rows, engine.store()))
            }
            ((_, Operator::ReadFile(request)), Some(engine)) => Ok(ReadFile::plan(*request, engine)),
            _ => exec_err!("this operator cannot run here"),
        }
    }
}

impl fmt::Debug for Codec {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("Converge")
    }
}

pub(super) fn external(error: impl std::error::Error + Send + Sync + 'static) -> DataFusionError {
    DataFusionError::External(error.into())
}
