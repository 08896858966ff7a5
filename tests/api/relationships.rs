//! Following an attribute to the records that it names, and back.

use crate::fixture::{Entity, brief};

#[test]
fn a_value_names_its_own_spelling_or_else_the_only_one_and_that_holds_both_ways() {
    let shares =
        Entity::with(&[("shares.csv", "Ticker,Name\nBRK.A,Berks\nBRKA,Brakes\nIBM,Machines\nXYZ,Unheld\n")]);
    let holdings =
        Entity::with(&[("held.csv", "HoldingId,Share\nH1,BRK.A\nH2,brka\nH3,ibm\nH4,IBM\nH5,\nH6,GONE\n")]);
    let relate = format!(
        r#"mutation {{ addRelationship(entity: $entity, attribute: "Share", to: "{}") }}"#,
        shares.id
    );
    let id = brief(&holdings.query(&relate));
    assert_eq!(brief(&holdings.query(&relate)), id);

    let related = |entity: &Entity, attribute: &str| {
        entity.show(&format!(r#"masterRecords {{ nodes {{ related {{ records {{ nodes {{ value(attribute: "{attribute}") }} }} }} }} }}"#))
    };
    assert_eq!(related(&holdings, "Name"), "Berks; []; Machines; Machines; []; []");
    assert_eq!(related(&shares, "HoldingId"), "H1; []; H3; H4; []");

    holdings.publish(r#"renameAttribute(entity: $entity, attribute: "Share", name: "Stock")"#);
    assert_eq!(
        shares.show("relationships { direction attribute otherAttribute }"),
        "REFERRED_BY Ticker Stock"
    );
    shares.query(&format!(r#"mutation {{ removeRelationship(id: "{id}") }}"#));
    assert_eq!(holdings.show("relationships { id }"), "[]");
    holdings.query(&relate);
    shares.query("mutation { deleteEntity(id: $entity) }");
    assert_eq!(holdings.show("relationships { id }"), "[]");
}

#[test]
fn an_entity_can_refer_to_itself_but_an_attribute_cannot() {
    let staff = Entity::with(&[("staff.csv", "StaffId,Manager\nS1,\nS2,S1\nS3,S1\nS4,S2\n")]);
    let relate = |attribute: &str| {
        staff.fill(&format!(
            r#"mutation {{ addRelationship(entity: $entity, attribute: "{attribute}", to: $entity) }}"#
        ))
    };
    assert_eq!(staff.server.error_code(&relate("StaffId")), "BAD_REQUEST");
    assert_eq!(staff.server.error_code(&relate("Boss")), "NOT_FOUND");
    staff.query(&relate("Manager"));
    assert_eq!(
        staff.record("S2", "related { relationship { direction } records { nodes { values } } }"),
        "REFERS_TO S1,-; REFERRED_BY S4,S2"
    );
}
