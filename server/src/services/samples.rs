//! The samples, which are built into the binary so that a new server has something to show.

use std::sync::Arc;

use converge_engine::read::ReadOptions;
use itertools::Itertools;

use super::{App, Change, Upload};
use crate::error::{Code, Result};
use crate::store::{JobDocument, ReconciliationBody, RunDocument, StoredDataset};

struct Sample {
    file_name: &'static str,
    description: &'static str,
    bytes: &'static [u8],
}

macro_rules! samples {
    ($folder:literal: $($file:literal $description:literal),+) => {
        &[$(Sample {
            file_name: $file,
            description: $description,
            bytes: include_bytes!(concat!("../../../samples/", $folder, "/", $file)),
        }),+]
    };
}

/// Each entity's name, and its files in merge order.
const ENTITIES: [(&str, &[Sample]); 5] = [
    (
        "Trades",
        samples!("trades":
            "1-front-office.csv" "Bond trades as the front office booked them",
            "2-risk.csv" "The risk system's view, with other names, spellings and date order",
            "3-ledger.csv" "Ledger postings, separated by bars and with no header"),
    ),
    (
        "Settlements",
        samples!("settlements":
            "1-instructions.csv" "Settlement instructions, whose ids have leading zeros",
            "2-custodian.csv" "The custodian's statement, with decimal commas and ids that lost their zeros",
            "3-payment-legs.csv" "Payment legs, several to an instruction, between a title and a trailer"),
    ),
    (
        "Products",
        samples!("products":
            "1-catalogue.csv" "The bond catalogue, with issuers, coupons and ratings",
            "2-vendor-prices.csv" "A vendor's closing prices and sectors, under its own column names",
            "3-catalogue-april.csv" "A later export of the catalogue, whose values win"),
    ),
    (
        "P&L",
        samples!("pnl":
            "1-desks.csv" "The desks' profit and loss, by day and book",
            "2-finance.csv" "Finance's results and reserves, with losses in brackets"),
    ),
    (
        "Reference Data",
        samples!("reference-data":
            "1-counterparties.csv" "Counterparties, with their countries and ratings",
            "2-countries.csv" "Country names and currencies, each shared by many counterparties",
            "3-credit-limits.csv" "Credit limits and review dates, with the month first"),
    ),
];

/// Each reconciliation's name, and its two sides.
const RECONCILIATIONS: [(&str, &[Sample]); 2] = [
    (
        "Card terminals",
        samples!("terminals":
            "1-gateway.csv" "The card gateway's log, in epoch seconds and with decimal serials",
            "2-acquirer.csv" "The acquirer's statement, in London time and with serials in hex"),
    ),
    (
        "Invoices and tax register",
        samples!("invoices":
            "1-ledger.csv" "Supplier invoices as the bank booked them",
            "2-tax-register.csv" "The same invoices as the suppliers filed them"),
    ),
];

impl App {
    /// Gives a job for each sample entity whose name was free. An entity that exists may be someone's own.
    pub async fn load_samples(self: &Arc<Self>) -> Result<Vec<JobDocument>> {
        let mut jobs = Vec::new();
        for (name, samples) in ENTITIES {
            let files = samples.iter().map(|sample| self.unpack(sample)).try_collect()?;
            match self.store.create_entity(name).await {
                Ok(entity) => {
                    let described = |(version, sample): (_, &Sample)| {
                        StoredDataset::new(version, sample.description.to_owned())
                    };
                    let change = |versions: Vec<_>| {
                        Change::Load(versions.into_iter().zip(samples).map(described).collect())
                    };
                    jobs.push(self.submit_files(&self.snapshot(entity, None).await?, files, change).await?);
                }
                Err(error) if error.code == Code::NameTaken => {}
                Err(error) => return Err(error),
            }
        }
        Ok(jobs)
    }

    /// Gives the last job of each sample reconciliation whose name was free.
    pub async fn load_sample_reconciliations(self: &Arc<Self>) -> Result<Vec<JobDocument>> {
        let mut jobs = Vec::new();
        for (name, samples) in RECONCILIATIONS {
            let id = match self.store.create::<ReconciliationBody>(name.to_owned()).await {
                Err(error) if error.code == Code::NameTaken => continue,
                created => created?.id,
            };
            for (side, sample) in samples.iter().enumerate() {
                let (upload, reading) = self.unpack(sample)?;
                let job = self.upload_side(id, side, upload, reading, sample.description.to_owned()).await?;
                jobs.extend((side == 1).then_some(job));
            }
        }
        Ok(jobs)
    }

    /// There is no run if its name is taken.
    pub async fn load_sample_check(&self) -> Result<Option<RunDocument>> {
        let definition = serde_json::from_value(serde_json::json!({
            "name": "Trades against the front office",
            "kind": "CUSTOM",
            "source": { "system": "CONVERGE" },
            "target": { "system": "CONVERGE" },
            "items": [{
                "name": "Totals by currency",
                "source": "SELECT Currency, count(*) AS trades, sum(GrossValue) AS gross\nFROM \"Trades/1-front-office\" GROUP BY Currency",
                "target": "SELECT Currency, count(*) AS trades, sum(GrossValue) AS gross\nFROM Trades GROUP BY Currency",
                "metrics": [{ "name": "trades", "threshold": "2" }, { "name": "gross", "threshold": "5%" }],
            }],
        }))?;
        match self.save_check(None, definition, None).await {
            Err(error) if error.code == Code::NameTaken => Ok(None),
            saved => self.run_saved(&saved?).await.map(Some),
        }
    }

    fn unpack(&self, sample: &Sample) -> Result<(Upload, ReadOptions)> {
        Ok((Upload::of_bytes(self, sample.file_name, sample.bytes)?, ReadOptions::default()))
    }
}
