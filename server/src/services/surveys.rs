//! Keeps a survey's files, surveys them, and searches them.

use std::sync::Arc;

use converge_engine::survey::{Estate, Hit, Opened, Unread, is_hidden, is_table_name};
use converge_engine::wording::number;
use converge_engine::{Engine, Settings};
use futures::{StreamExt, TryStreamExt};
use itertools::Itertools;
use tempfile::TempPath;

use super::reading::FILES_AT_ONCE;
use super::uploads::STORED_AT_ONCE;
use super::{App, Upload, compute, digest_of};
use crate::error::{Code, Error, Result};
use crate::jobs::Work;
use crate::limits;
use crate::store::{JobDocument, StoredFindings, SurveyBody, SurveyDocument, SurveyFile, SurveyId};

/// A file with its path, and its digest and bytes or else what is known in their place.
type Offered = (String, std::result::Result<(String, TempPath), SurveyFile>);

impl App {
    /// A file replaces the one with its path. With no `paths`, each has its own name.
    pub async fn add_survey_files(
        &self,
        id: SurveyId,
        uploads: Vec<Upload>,
        paths: Vec<String>,
    ) -> Result<SurveyDocument> {
        let paths =
            if paths.is_empty() { uploads.iter().map(|it| it.file_name.clone()).collect() } else { paths };
        if paths.len() != uploads.len() {
            return Err(Code::BadRequest.because("Give one path for each file, or none"));
        }
        let paths: Vec<String> = paths.iter().map(|path| checked_path(path)).try_collect()?;
        if let Some(path) = paths.iter().duplicates().next() {
            return Err(Code::BadRequest.because(format!("Two files have the path `{path}`")));
        }
        let offer = |(path, upload): (String, Upload)| match is_table_name(&path) {
            true => (path, Ok((upload.digest, upload.path))),
            false => (path, Err(SurveyFile::PassedOver)),
        };
        let offered = paths.into_iter().zip(uploads).filter(|(path, _)| !is_hidden(path)).map(offer);
        self.keep_files(id, offered.collect(), false).await
    }

    /// The survey then has the zip's files, and no others.
    pub async fn replace_survey_files(&self, id: SurveyId, zip: Upload) -> Result<SurveyDocument> {
        let room = self.policy.upload_bytes;
        let folder = Arc::clone(&self.store.folder);
        let unpack = move |engine: &Engine| {
            let estate = Estate::list(&zip.path).map_err(|_| {
                Code::UnreadableFile
                    .because(format!("{} is no zip with tables in it, or is damaged", zip.file_name))
            })?;
            let unopened = estate
                .unopened
                .iter()
                .map(|it| (it.file.clone(), Err(SurveyFile::Unopened(it.cause.clone()))));
            let passed = estate.passed_over.iter().map(|path| (path.clone(), Err(SurveyFile::PassedOver)));
            let (mut offered, mut bytes): (Vec<Offered>, u64) = (unopened.chain(passed).collect(), 0);
            for entry in &estate.entries {
                let path = checked_path(&entry.name)?;
                offered.push(match estate.open(engine, entry) {
                    Err(converge_engine::Error::Read(error)) => {
                        (path, Err(SurveyFile::Unopened(error.cause.to_string())))
                    }
                    opened => {
                        // The engine's temporary files can be on another disk than the cache.
                        let (opened, own): (Opened, _) = (opened?, folder.temp_file()?.into_temp_path());
                        bytes += std::fs::copy(opened.path(), &own)?;
                        (path, Ok((digest_of(&own)?, own)))
                    }
                });
                if bytes > room {
                    return Err(Error::limit("What the zip holds", bytesize::ByteSize(room).display().si()));
                }
            }
            Ok(offered)
        };
        self.store.get::<SurveyBody>(id).await?;
        self.keep_files(id, compute(&self.job_engine, unpack).await?, true).await
    }

    /// Stores the files that the survey does not already have.
    async fn keep_files(&self, id: SurveyId, offered: Vec<Offered>, alone: bool) -> Result<SurveyDocument> {
        let (known, mut kept, mut fresh) =
            (self.store.get::<SurveyBody>(id).await?.body.0.files, Vec::new(), Vec::new());
        for (path, content) in offered {
            let file = match (content, known.get(&path)) {
                (Ok((digest, _)), Some(old @ SurveyFile::Stored { digest: same, .. })) if digest == *same => {
                    old.clone()
                }
                (Ok((digest, bytes)), _) => {
                    fresh.push(self.store.adopt(bytes)?);
                    SurveyFile::Stored { file: fresh[fresh.len() - 1], digest }
                }
                (Err(other), _) => other,
            };
            kept.push((path, file));
        }
        let ids = fresh.iter().map(|file| file.id).collect_vec();
        self.store.hold(&ids).await?;
        let saves = fresh.iter().map(|&file| self.store.save(file)).collect_vec();
        futures::stream::iter(saves).buffer_unordered(STORED_AT_ONCE).try_collect::<()>().await?;
        let survey = self.change_files(id, |body| {
            if alone {
                body.files.clear();
            }
            body.files.extend(kept.iter().cloned());
        });
        let survey = survey.await;
        self.store.let_go(&ids).await.and(survey)
    }

    pub async fn remove_survey_files(&self, id: SurveyId, paths: &[String]) -> Result<SurveyDocument> {
        self.change_files(id, |body| paths.iter().for_each(|path| drop(body.files.remove(path)))).await
    }

    async fn change_files(&self, id: SurveyId, change: impl Fn(&mut SurveyBody)) -> Result<SurveyDocument> {
        let counted = |body: &mut SurveyBody| {
            let before = body.files.clone();
            change(body);
            body.files_revision += u32::from(body.files != before);
            match body.files.len() > Estate::MOST_FILES {
                true => Err(Error::limit("The number of a survey's files", number(Estate::MOST_FILES))),
                false => Ok(()),
            }
        };
        self.store.change(id, counted).await
    }

    pub async fn queue_survey(&self, id: SurveyId) -> Result<JobDocument> {
        let survey = self.store.get::<SurveyBody>(id).await?;
        if survey.body.0.stored().next().is_none() {
            return Err(
                Code::BadRequest.because("The survey has no file that could be a table. Add some first")
            );
        }
        self.queue_for(&survey, format!("Survey {}", survey.name), Work::Survey(id), Vec::new()).await
    }

    pub async fn survey(&self, engine: &Engine, id: SurveyId) -> Result<()> {
        let body = self.store.get::<SurveyBody>(id).await?.body.0;
        let (estate, digests) = (self.estate(&body).await?, self.store.folder.digests(id)?);
        let (json, survey) = compute(engine, move |engine| {
            let survey = engine.survey(&estate, Some(&digests), &Settings::default())?;
            Ok((serde_json::to_vec(&survey)?, survey))
        })
        .await?;
        let file = self.store.save_bytes(json).await?;
        let (files_revision, finished) = (body.files_revision, chrono::Utc::now());
        let findings = StoredFindings { file, files_revision, finished, summary: survey.summary() };
        self.memos.findings.put(file.id, survey);
        let publish = |body: &mut SurveyBody| {
            body.findings = Some(findings.clone());
            Ok(())
        };
        self.store.change(id, publish).await.map(drop)
    }

    pub async fn search_survey(&self, survey: &SurveyDocument, text: String) -> Result<Arc<Vec<Hit>>> {
        if text.chars().count() > limits::PATH_CHARS {
            return Err(Error::limit("The text to search for", format!("{} characters", limits::PATH_CHARS)));
        }
        let key = (survey.id, survey.body.0.files_revision, text.clone());
        let search = async {
            let (estate, digests) =
                (self.estate(&survey.body.0).await?, self.store.folder.digests(survey.id)?);
            compute(&self.job_engine, move |engine| {
                Ok(engine.find(&estate, Some(&digests), &text, &Settings::default())?)
            })
            .await
        };
        self.memos.hits.get(key, search).await
    }

    async fn estate(&self, body: &SurveyBody) -> Result<Estate> {
        let fetches = body.stored().map(|(_, file, _)| self.store.fetch(file)).collect_vec();
        let places: Vec<_> = futures::stream::iter(fetches).buffered(FILES_AT_ONCE).try_collect().await?;
        let files =
            body.stored().zip(places).map(|((path, _, digest), place)| (path.clone(), digest.clone(), place));
        let (mut unopened, mut passed_over) = (Vec::new(), Vec::new());
        for (path, file) in &body.files {
            match file {
                SurveyFile::Unopened(cause) => {
                    unopened.push(Unread { file: path.clone(), cause: cause.clone() })
                }
                SurveyFile::PassedOver => passed_over.push(path.clone()),
                SurveyFile::Stored { .. } => {}
            }
        }
        Ok(Estate::of(files.collect(), unopened, passed_over)?)
    }
}

/// A path is only ever a name: no file is read or written there.
fn checked_path(path: &str) -> Result<String> {
    let parts = path.split('/').filter(|part| !matches!(*part, "" | "."));
    match parts.clone().join("/") {
        path if path.chars().count() > limits::PATH_CHARS => {
            Err(Error::limit("A file's path", format!("{} characters", limits::PATH_CHARS)))
        }
        path if path.is_empty() || parts.clone().contains(&"..") => Err(Code::BadRequest
            .because("A file's path goes down from the surveyed folder, as in risk/trades.csv")),
        path => Ok(path),
    }
}
