//! Sends a report or an alert to one subscriber, by mail or to a webhook.

use std::net::IpAddr;
use std::path::PathBuf;
use std::time::Duration;

use askama::Template;
use converge_engine::wording::shortened;
use itertools::Itertools;
use lettre::message::{Mailbox, MultiPart};
use lettre::transport::smtp::client::{Certificate, Tls, TlsParameters};
use lettre::{AsyncSmtpTransport, AsyncTransport, Message, Tokio1Executor};
use reqwest::Url;
use serde_json::{Value, json};

use super::{Page, Query, QueryState, Subscriber};
use crate::sources::Fallible;

const WEBHOOK_PATIENCE: Duration = Duration::from_secs(20);
/// A mail server may scan a message before it answers. Giving up sooner would send it twice.
const MAIL_PATIENCE: Duration = Duration::from_secs(120);
const SLOW_QUERIES_NAMED: usize = 20;

#[derive(clap::Args)]
#[command(next_help_heading = "Mail")]
pub struct MailFlags {
    /// The mail server for checks' reports: smtp://user:password@host for STARTTLS, or smtps://… Prefer the variable
    #[arg(long, env = "CONVERGE_SMTP", value_name = "URL", hide_env_values = true, requires = "mail_from")]
    smtp: Option<String>,

    /// The address that mail comes from
    #[arg(long, env = "CONVERGE_MAIL_FROM", value_name = "ADDRESS")]
    mail_from: Option<Mailbox>,

    /// In PEM, the authority that signed the mail server's certificate, unless that is a public one
    #[arg(long, env = "CONVERGE_SMTP_CA", value_name = "FILE")]
    smtp_ca: Option<PathBuf>,
}

pub struct Courier {
    mail: Option<(AsyncSmtpTransport<Tokio1Executor>, Mailbox)>,
}

/// What is sent.
pub struct Notice {
    subject: String,
    text: String,
    html: String,
    json: Value,
}

#[derive(Template)]
#[template(ext = "html", source = "<!doctype html><pre style=\"white-space: pre-wrap\">{{ text }}</pre>")]
struct Preformatted<'a> {
    text: &'a str,
}

impl Notice {
    pub fn report(page: Page<'_>, run: Option<String>) -> Fallible<Self> {
        let page = Page { most: Page::IN_A_MESSAGE, ..page };
        let (mut json, html) = (page.json(), page.render().map_err(|error| error.to_string())?);
        (json["event"], json["run"]) = (json!("REPORT"), json!(run));
        Ok(Self { subject: page.title(), text: page.text(), html, json })
    }

    /// `queries` are as they stood when the SLA passed.
    pub fn alert(name: &str, sla: Duration, queries: &[Query], run: Option<String>) -> Fallible<Self> {
        let slow = queries
            .iter()
            .filter(|query| query.state == QueryState::Running)
            .take(SLOW_QUERIES_NAMED)
            .collect_vec();
        let line =
            |it: &&Query| format!("- {}, on the {}: {}", it.item, it.side_name(), shortened(&it.text, 500));
        let waiting = match slow.iter().map(line).join("\n") {
            none if none.is_empty() => "No query was running then.".to_owned(),
            lines => format!("These queries were still running:\n{lines}"),
        };
        let text = format!("{name} has passed its SLA of {} s.\n\n{waiting}\n", sla.as_secs());
        let slow = slow.iter().map(
            |it| json!({"side": it.side_name(), "item": it.item, "text": it.text, "startedAt": it.started}),
        );
        let json = json!({"event": "SLA", "run": run, "name": name, "slaSeconds": sla.as_secs(), "queries": slow.collect_vec()});
        let html = Preformatted { text: &text }.render().map_err(|error| error.to_string())?;
        Ok(Self { subject: format!("Past its SLA: {name}"), text, html, json })
    }
}

impl Courier {
    pub fn new(flags: &MailFlags) -> Fallible<Self> {
        let Some((url, from)) = flags.smtp.as_ref().zip(flags.mail_from.clone()) else {
            return Ok(Self { mail: None });
        };
        const FORM: &str = "--smtp is no mail server's URL. It looks like smtp://user:password@host:587";
        let mut url = Url::parse(url).map_err(|_| FORM)?;
        let is_plain = url.query() == Some("tls=off");
        url.set_query((!is_plain && url.scheme() == "smtp").then_some("tls=required"));
        let mut transport = AsyncSmtpTransport::<Tokio1Executor>::from_url(url.as_str()).map_err(|_| FORM)?;
        if let Some(path) = flags.smtp_ca.as_ref().filter(|_| !is_plain) {
            let unusable = |cause: String| format!("cannot use {} as --smtp-ca: {cause}", path.display());
            let authority = std::fs::read(path).map_err(|error| unusable(error.to_string()))?;
            let tls = TlsParameters::builder(url.host_str().unwrap_or_default().to_owned());
            let tls = Certificate::from_pem(&authority).and_then(|own| tls.add_root_certificate(own).build());
            let tls = tls.map_err(|error| unusable(error.to_string()))?;
            transport =
                transport.tls(if url.scheme() == "smtps" { Tls::Wrapper(tls) } else { Tls::Required(tls) });
        }
        Ok(Self { mail: Some((transport.build(), from)) })
    }

    pub fn can_mail(&self) -> bool {
        self.mail.is_some()
    }

    /// `id` is the same in each attempt at one delivery, so that a receiver can tell a repeat.
    pub async fn send(&self, to: &Subscriber, notice: &Notice, id: &str) -> Fallible<()> {
        let sending = async {
            match (&to.email, &to.webhook) {
                (Some(address), _) => self.mail(address, notice, id).await,
                (_, url) => post(url.as_deref().unwrap_or_default(), notice, id).await,
            }
        };
        let patience = if to.email.is_some() { MAIL_PATIENCE } else { WEBHOOK_PATIENCE };
        let sent = tokio::time::timeout(patience, sending).await;
        sent.map_err(|_| format!("there was no answer within {} seconds", patience.as_secs()))?
    }

    async fn mail(&self, address: &str, notice: &Notice, id: &str) -> Fallible<()> {
        let (transport, from) =
            self.mail.as_ref().ok_or("no mail server is set. Set CONVERGE_SMTP and CONVERGE_MAIL_FROM")?;
        let message = Message::builder()
            .from(from.clone())
            .to(address.parse().map_err(|_| "it is no mail address")?)
            .subject(&notice.subject)
            .message_id(Some(format!("<{id}@{}>", from.email.domain())))
            .multipart(MultiPart::alternative_plain_html(notice.text.clone(), notice.html.clone()));
        transport
            .send(message.map_err(|error| error.to_string())?)
            .await
            .map(drop)
            .map_err(|error| error.to_string())
    }
}

/// Cloud machines keep their own credentials at such addresses.
fn is_link_local(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(address) => address.is_link_local(),
        IpAddr::V6(address) => address.is_unicast_link_local() || address.segments()[..2] == [0xfd00, 0xec2],
    }
}

async fn post(url: &str, notice: &Notice, id: &str) -> Fallible<()> {
    let url = Url::parse(url).map_err(|error| error.to_string())?;
    let (host, port) = (
        url.host_str().unwrap_or_default().trim_matches(['[', ']']),
        url.port_or_known_default().unwrap_or(0),
    );
    let mut client = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none());
    // Behind a proxy, only that may know the name.
    if let Ok(addresses) = tokio::net::lookup_host((host, port)).await.map(Itertools::collect_vec) {
        if addresses.iter().any(|address| is_link_local(address.ip())) {
            return Err("a webhook cannot be at a link-local address".to_owned());
        }
        client = client.resolve_to_addrs(host, &addresses);
    }
    let described = |error: reqwest::Error| {
        let error = error.without_url();
        let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |cause| cause.source());
        causes.last().map(ToString::to_string).unwrap_or_default()
    };
    let request =
        client.build().map_err(described)?.post(url.clone()).header("Idempotency-Key", id).json(&notice.json);
    match request.send().await.map_err(described)?.status() {
        status if status.is_success() => Ok(()),
        status => Err(format!("it answered {status}")),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn link_local_addresses_are_known_in_either_family() {
        let is = |text: &str| super::is_link_local(text.parse().unwrap());
        assert!(["169.254.1.1", "::ffff:169.254.1.1", "fe80::1"].into_iter().all(is));
        assert!(!["10.0.0.1", "127.0.0.1", "::1"].into_iter().any(is));
    }
}
