//! Files that nothing refers to are removed, and no others.

use std::fs;

use super::steps::{entity, eventually, export, feed, files_in, load};
use crate::harness::{Server, text};

const COLLECTED: &str = "converge_files_collected_total";

#[test]
fn the_files_of_deleted_entities_discarded_drafts_and_expired_masters_are_collected() {
    let server = Server::start(&["--keep-masters", "1s", "--collect-every", "1s"]);
    let cached = || files_in(&server, "converge-cache");
    let kept = load(&server, "Kept", "Price");
    let waiting = server.upload(&kept, "risk.csv", feed("Risk", 20));
    let needed = cached();

    // Its bytes are those of the other entity's dataset.
    let deleted = load(&server, "Deleted", "Price");
    server.upload(&deleted, "tax.csv", feed("Tax", 20));
    let discarded = server.upload(&kept, "fee.csv", feed("Fee", 20));
    let garbage = (cached().len() - needed.len()) as f64;
    assert_eq!(server.metric(COLLECTED), 0.0);
    server.query(&format!(r#"mutation {{ deleteEntity(id: "{deleted}") discardDraft(id: "{discarded}") }}"#));
    eventually("the unused files are gone", || server.metric(COLLECTED) >= garbage);
    assert_eq!((cached(), server.metric(COLLECTED)), (needed, garbage));

    fs::remove_dir_all(server.data().join("converge-cache")).unwrap();
    assert_eq!(export(&server, "Kept"), feed("Price", 20));
    assert_eq!(server.publish(&format!(r#"acceptDraft(id: "{waiting}")"#)), 2);

    let datasets =
        || entity(&server, "Kept", "datasets { nodes { id downloadUrl } }")["datasets"]["nodes"].take();
    let removed = datasets()[1].take();
    server.download(&text(&removed["downloadUrl"]));
    let holds_removed_bytes =
        || cached().iter().any(|file| fs::read(file).is_ok_and(|bytes| bytes == feed("Risk", 20).as_bytes()));
    assert!(holds_removed_bytes());
    server.publish(&format!("removeDataset(id: {})", removed["id"]));
    eventually("the removed dataset is gone", || !holds_removed_bytes());
    assert_eq!(server.get(&text(&removed["downloadUrl"])).code(), "VERSION_EXPIRED");

    fs::remove_dir_all(server.data().join("converge-cache")).unwrap();
    assert_eq!(export(&server, "Kept"), feed("Price", 20));
    assert_eq!(server.download(&text(&datasets()[0]["downloadUrl"])), feed("Price", 20).as_bytes());
}
