//! The GraphQL schema: one file per type. Resolvers translate, and the services decide.

mod analysis;
mod attribute;
mod baseline;
mod change;
mod check;
mod choices;
mod comparison;
mod conflict;
mod cursor;
mod dataset;
mod draft;
mod edit;
mod edit_lists;
mod entity;
mod enums;
mod feed;
mod findings;
mod inputs;
mod item;
mod job;
mod loaders;
mod mutation;
mod order;
mod page;
mod preview;
mod query;
mod reconciled;
mod reconciliation;
mod record;
mod relationship;
mod row;
mod run;
mod screen;
mod settings;
mod source;
mod survey;
mod upload;
mod version;
mod view;
mod working;

use std::sync::Arc;

use async_graphql::{
    Context, Data, Executor, Request, Response, SDLExportOptions, Schema, SchemaBuilder, ServerError,
};
use futures::StreamExt;
use futures::stream::BoxStream;

use self::order::Order;
pub use self::page::ExportLink;
pub use self::upload::Uploads;
use crate::error::{Code, Error};
use crate::limits;
use crate::services::App;

/// Reads. Every error has a stable `extensions.code`, one of `ErrorCode`.
#[derive(Default, async_graphql::MergedObject)]
struct Query(query::DataQuery, check::CheckQuery);

type Roots = Schema<Query, mutation::Mutation, job::Subscription>;

/// What a request may do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Write,
    /// With the reason why it may not write.
    Read(&'static str),
}

/// What the caller's token allows, whichever way this request was sent.
pub struct Granted(pub Access);

#[derive(Clone)]
pub struct Api {
    schema: Roots,
    app: Arc<App>,
}

fn builder() -> SchemaBuilder<Query, mutation::Mutation, job::Subscription> {
    let roots = Schema::build(Query::default(), mutation::Mutation::default(), job::Subscription);
    roots.limit_depth(limits::QUERY_DEPTH).limit_complexity(limits::QUERY_COST).limit_directives(10)
}

/// The schema's text, as `schema.graphql` has it.
pub fn definition() -> String {
    builder()
        .finish()
        .sdl_with_options(SDLExportOptions::new().prefer_single_line_descriptions().use_space_ident())
}

impl Api {
    pub fn new(app: Arc<App>) -> Self {
        Self { schema: builder().data(Arc::clone(&app)).finish(), app }
    }

    pub async fn answer(&self, request: Request, access: Access) -> Response {
        match self.admit(request, access) {
            Ok((request, order)) => finished(self.schema.execute(request).await, &order),
            Err(error) => Response::from_errors(vec![error]),
        }
    }

    fn admit(&self, mut request: Request, access: Access) -> Result<(Request, Order), ServerError> {
        // Clients that have no null send an empty name.
        request.operation_name.take_if(|name| name.is_empty());
        let (writes, order) = screen::screen(&mut request)?;
        if let Access::Read(reason) = access
            && writes
        {
            return Err(Code::Forbidden.because(reason).into_server_error());
        }
        Ok((request.data(loaders::Loaders::new(&self.app)), order))
    }
}

/// What a WebSocket runs. It cannot write, whatever its token.
impl Executor for Api {
    async fn execute(&self, request: Request) -> Response {
        self.answer(request, OVER_SOCKET).await
    }

    fn execute_stream(&self, request: Request, session: Option<Arc<Data>>) -> BoxStream<'static, Response> {
        match self.admit(request, OVER_SOCKET) {
            Ok((request, order)) => Executor::execute_stream(&self.schema, request, session)
                .map(move |response| finished(response, &order))
                .boxed(),
            Err(error) => futures::stream::iter([Response::from_errors(vec![error])]).boxed(),
        }
    }
}

const OVER_SOCKET: Access = Access::Read("A mutation is sent with POST, not over a WebSocket");

/// Orders the fields, and gives a code to the errors that the library raises itself.
fn finished(mut response: Response, order: &Order) -> Response {
    order.apply(&mut response.data);
    for error in response.errors.iter_mut().filter(|error| error.extensions.is_none()) {
        let coded = match error.message.as_str() {
            "Query is too complex." => Error::limit(
                "The query's cost",
                format!("{}. Ask for smaller pages or fewer fields", limits::QUERY_COST),
            ),
            deep if deep == "Query is nested too deep." || deep.starts_with("The recursion depth") => {
                Error::limit("The query's depth", limits::QUERY_DEPTH)
            }
            other => Code::BadRequest.because(other),
        };
        let coded = coded.into_server_error();
        (error.message, error.extensions) = (coded.message, coded.extensions);
    }
    response
}

pub fn can_write(context: &Context<'_>) -> bool {
    matches!(context.data_opt(), Some(Granted(Access::Write)))
}

fn app<'a>(context: &Context<'a>) -> &'a Arc<App> {
    context.data_unchecked()
}

/// The cost of a list whose items cost `child` each.
fn cost(first: u32, child: usize) -> usize {
    (first as usize).min(limits::PAGE).saturating_mul(child).saturating_add(1).min(limits::QUERY_COST + 1)
}

/// The cost of a list that is already in memory, and that is mostly far shorter than its page.
fn light_cost(first: u32, child: usize) -> usize {
    cost(first.div_ceil(20), child)
}
