//! The sample entities, which are built into the binary so that a new server has something to show.

use std::io::Write;
use std::sync::Arc;

use converge_engine::read::ReadOptions;
use itertools::Itertools;
use xxhash_rust::xxh3::xxh3_128;

use super::{App, Change, Upload};
use crate::error::{Code, Result};
use crate::store::{JobDocument, StoredDataset};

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

    fn unpack(&self, sample: &Sample) -> Result<(Upload, ReadOptions)> {
        let (mut file, path) = self.store.folder.temp_file()?.into_parts();
        file.write_all(sample.bytes)?;
        let upload = Upload::new(sample.file_name.to_owned(), xxh3_128(sample.bytes), path);
        Ok((upload, ReadOptions::default()))
    }
}
