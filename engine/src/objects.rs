//! Files that several machines share: on S3, or under a `file://` path that all of them have mounted.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, ErrorKind, Seek, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::time::Duration;

use futures::{StreamExt, TryStreamExt, stream};
use object_store::aws::AmazonS3Builder;
use object_store::local::LocalFileSystem;
use object_store::path::Path as Key;
use object_store::{GetOptions, MultipartUpload, ObjectStore, ObjectStoreExt, RetryConfig};
use tokio::runtime::Runtime;

/// Each part has 30 seconds to arrive. S3 wants at least 5 MB in one, and at most 10,000 in a file.
const PART_BYTES: u64 = 8 << 20;
const MOST_PARTS: u64 = 10_000;
const PARTS_AT_ONCE: usize = 4;

/// What a path that a user gave stands for.
pub enum Location {
    Local(PathBuf),
    S3(Place),
}

impl Location {
    pub fn of(path: &Path) -> io::Result<Self> {
        Ok(match path.to_str() {
            Some(url) if path.starts_with("s3:") => Self::S3(Place::parse(url)?),
            Some(url) if url.starts_with("file://") => Self::Local(local_path(url)?),
            _ => Self::Local(path.to_owned()),
        })
    }

    pub fn local(self) -> Option<PathBuf> {
        if let Self::Local(path) = self { Some(path) } else { None }
    }

    /// A file on S3 is fetched into a temporary one.
    pub fn open(&self, temp_file: impl FnOnce() -> io::Result<File>) -> io::Result<File> {
        match self {
            Self::Local(path) => File::open(path),
            Self::S3(place) => temp_file().and_then(|mut file| place.download(&mut file).map(|()| file)),
        }
    }

    pub fn bytes(&self) -> io::Result<u64> {
        match self {
            Self::Local(path) => Ok(path.metadata()?.len()),
            Self::S3(place) => place.bytes(),
        }
    }
}

/// Whether there is certainly no such file. One that cannot be reached may still be there.
pub fn is_missing(path: &Path) -> bool {
    Location::of(path).and_then(|it| it.bytes()).is_err_and(|error| error.kind() == ErrorKind::NotFound)
}

/// One shared file, or a folder of them. Its methods block.
#[derive(Clone, Debug)]
pub struct Place {
    url: String,
    store: Arc<dyn ObjectStore>,
    pub(crate) key: Key,
}

impl Place {
    /// What follows a bucket is taken as it is written, as the AWS command line takes it.
    pub fn parse(url: &str) -> io::Result<Self> {
        let url = url.trim_end_matches('/');
        let (store, key) = match url.strip_prefix("s3://") {
            Some(rest) => {
                let (name, key) = rest.split_once('/').unwrap_or((rest, ""));
                (bucket(name)?, Key::parse(key))
            }
            None => (Arc::new(LocalFileSystem::new()) as _, Key::from_absolute_path(local_path(url)?)),
        };
        Ok(Self { url: url.to_owned(), store, key: key.map_err(io::Error::other)? })
    }

    /// A folder that files can be written into.
    pub fn writable(url: &str) -> io::Result<Self> {
        Self::parse(url).and_then(|place| place.check_writable().map(|()| place))
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    pub fn child(&self, name: &str) -> io::Result<Self> {
        Self::parse(&format!("{}/{name}", self.url))
    }

    pub fn bytes(&self) -> io::Result<u64> {
        Ok(wait(self.store.head(&self.key))?.size)
    }

    /// Leaves `file` at its start. A file that is replaced midway is an error, not a mixture.
    pub fn download(&self, file: &mut File) -> io::Result<()> {
        let found = wait(self.store.head(&self.key))?;
        let part = async |start: u64| {
            let range = Some((start..found.size.min(start + PART_BYTES)).into());
            let options = GetOptions { range, if_match: found.e_tag.clone(), ..GetOptions::default() };
            self.store.get_opts(&self.key, options).await?.bytes().await
        };
        let starts = (0..found.size).step_by(PART_BYTES as usize);
        let mut parts = std::pin::pin!(stream::iter(starts).map(&part).buffered(PARTS_AT_ONCE));
        while let Some(bytes) = wait(parts.try_next())? {
            file.write_all(&bytes)?;
        }
        file.rewind()
    }

    pub fn upload(&self, file: &File) -> io::Result<()> {
        self.send(file)?.complete()
    }

    /// Sends the bytes, which appear only once the upload is completed.
    pub fn send(&self, file: &File) -> io::Result<Upload> {
        let (size, mut upload) = (file.metadata()?.len(), self.begin()?);
        let part_bytes = PART_BYTES.max(size.div_ceil(MOST_PARTS));
        let part = |start: u64| {
            let mut bytes = vec![0; part_bytes.min(size - start) as usize];
            file.read_exact_at(&mut bytes, start)?;
            let sent = upload.parts.put_part(bytes.into());
            Ok(async { io::Result::Ok(sent.await?) })
        };
        let parts = stream::iter((0..size).step_by(part_bytes as usize)).map(part);
        wait(parts.try_buffer_unordered(PARTS_AT_ONCE).try_collect::<()>())?;
        Ok(upload)
    }

    /// Finds out whether files can be written into this folder, and leaves none.
    pub(crate) fn check_writable(&self) -> io::Result<()> {
        self.child(".converge-probe")?.begin().map(drop)
    }

    pub fn delete(&self) -> io::Result<()> {
        match wait(self.store.delete(&self.key)) {
            Err(object_store::Error::NotFound { .. }) => Ok(()),
            other => Ok(other?),
        }
    }

    fn begin(&self) -> io::Result<Upload> {
        let parts = wait(self.store.put_multipart(&self.key))?;
        Ok(Upload { parts, local: local_path(&self.url).ok(), is_complete: false })
    }
}

/// One that is dropped before it is complete is given up.
pub struct Upload {
    parts: Box<dyn MultipartUpload>,
    local: Option<PathBuf>,
    is_complete: bool,
}

impl Upload {
    pub fn complete(mut self) -> io::Result<()> {
        wait(self.parts.complete())?;
        self.is_complete = true;
        // `object_store` syncs neither a local file nor its folder.
        let mut unsynced = self.local.iter().flat_map(|path| path.ancestors().take(2));
        unsynced.try_for_each(|path| File::open(path)?.sync_all())
    }
}

impl Drop for Upload {
    fn drop(&mut self) {
        if !self.is_complete {
            let _ = wait(self.parts.abort());
        }
    }
}

fn local_path(url: &str) -> io::Result<PathBuf> {
    let parsed = url::Url::parse(url).ok().filter(|url| url.scheme() == "file");
    let wrong = || io::Error::new(ErrorKind::InvalidInput, "write s3://bucket/path or file:///path");
    parsed.and_then(|url| url.to_file_path().ok()).ok_or_else(wrong)
}

/// A client with the `AWS_*` settings. Each bucket keeps its own, for the sake of its connections.
pub(crate) fn bucket(name: &str) -> io::Result<Arc<dyn ObjectStore>> {
    static BUCKETS: Mutex<BTreeMap<String, Arc<dyn ObjectStore>>> = Mutex::new(BTreeMap::new());
    let mut buckets = BUCKETS.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(known) = buckets.get(name) {
        return Ok(Arc::clone(known));
    }
    if name.is_empty() || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_".contains(&byte)) {
        return Err(io::Error::new(ErrorKind::InvalidInput, format!("`{name}` is no bucket's name")));
    }
    let retry = RetryConfig { max_retries: 5, retry_timeout: Duration::from_secs(90), ..Default::default() };
    // Plain HTTP is used only where the endpoint that the user set asks for it.
    let client = AmazonS3Builder::from_env().with_bucket_name(name).with_allow_http(true).with_retry(retry);
    let client: Arc<dyn ObjectStore> = Arc::new(client.build()?);
    buckets.insert(name.to_owned(), Arc::clone(&client));
    Ok(client)
}

/// Waits for the network on the calling thread, which may be inside another runtime.
pub(crate) fn wait<T>(work: impl Future<Output = T>) -> T {
    static NETWORK: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().expect("the system starts threads"));
    let _inside = NETWORK.enter();
    futures::executor::block_on(tokio::task::unconstrained(work))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_of_several_parts_appears_whole_or_not_at_all() {
        let folder = tempfile::tempdir().unwrap();
        let place = Place::parse(&format!("file://{}/two%20words/", folder.path().display())).unwrap();
        let files = || folder.path().join("two words").read_dir().unwrap().count();
        for size in [0, 1, PART_BYTES * 2 + 5] {
            let bytes: Vec<u8> = (0..size).map(|at| (at % 251) as u8).collect();
            let [mut sent, mut got] = [(); 2].map(|()| tempfile::tempfile().unwrap());
            sent.write_all(&bytes).unwrap();
            let object = place.child("one").unwrap();
            drop(object.send(&sent).unwrap());
            assert_eq!(files(), 0);
            object.upload(&sent).unwrap();
            object.download(&mut got).unwrap();
            assert!(io::Read::bytes(io::BufReader::new(got)).map(Result::unwrap).eq(bytes));
            object.delete().unwrap();
            assert!(is_missing(Path::new(object.url())));
        }
    }

    #[test]
    fn only_the_two_schemes_are_places() {
        for url in ["", "/plain", "gs://bucket/a", "s3:", "s3://", "s3:///a", "s3://a b/c", "file://host/a"] {
            assert_eq!(Place::parse(url).unwrap_err().kind(), ErrorKind::InvalidInput, "{url}");
        }
    }
}
