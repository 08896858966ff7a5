//! Seals passwords with a key that MongoDB never sees.

use std::io::{self, Write};
use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use ring::rand::{SystemRandom, generate};

use crate::error::{Error, Result};

pub struct Secret(LessSafeKey);

impl Secret {
    /// A file that is missing is made, for its owner alone.
    pub fn open(path: &Path) -> io::Result<Self> {
        if !path.exists() {
            let key: [u8; 32] =
                generate(&SystemRandom::new()).map_err(|_| io::Error::other("no random numbers"))?.expose();
            let mut file = tempfile::NamedTempFile::new_in(path.with_file_name("."))?;
            writeln!(file, "{}", STANDARD.encode(key))?;
            file.as_file().sync_all()?;
            // Of two servers that start together, the first one's key stands.
            drop(file.persist_noclobber(path));
        }
        let key = STANDARD.decode(std::fs::read_to_string(path)?.trim()).ok();
        let key = key.and_then(|key| UnboundKey::new(&CHACHA20_POLY1305, &key).ok());
        key.map(|key| Self(LessSafeKey::new(key)))
            .ok_or_else(|| io::Error::other("it does not hold 32 bytes in Base64"))
    }

    /// It opens again only for the same `recipient`.
    pub fn seal(&self, password: &str, recipient: &str) -> Result<String> {
        let nonce: [u8; NONCE_LEN] = generate(&SystemRandom::new()).map_err(Error::internal)?.expose();
        let mut sealed = password.as_bytes().to_vec();
        self.0
            .seal_in_place_append_tag(Nonce::assume_unique_for_key(nonce), Aad::from(recipient), &mut sealed)
            .map_err(Error::internal)?;
        Ok(STANDARD.encode([&nonce[..], &sealed].concat()))
    }

    pub fn unseal(&self, sealed: &str, recipient: &str) -> Option<String> {
        let mut bytes = STANDARD.decode(sealed).ok()?;
        let (nonce, rest) = bytes.split_first_chunk_mut::<NONCE_LEN>()?;
        let opened =
            self.0.open_in_place(Nonce::assume_unique_for_key(*nonce), Aad::from(recipient), rest).ok()?;
        String::from_utf8(opened.to_vec()).ok()
    }
}
