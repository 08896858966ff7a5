//! Where settings come from, and which source wins.

use serde_json::Value;

use crate::sandbox::{Sandbox, trades};

fn settings(sandbox: &Sandbox, flags: &str, variables: &[(&str, &str)]) -> Value {
    let run = sandbox.run_with(&format!("merge a.csv --out out {flags}"), variables);
    assert_eq!(run.status, 0, "{}", run.stderr);
    serde_json::from_str::<Value>(&sandbox.read("out/recipe.json")).unwrap()["settings"].take()
}

#[test]
fn a_flag_beats_the_environment_which_beats_the_file() {
    let toml = "seed = 1\nkey-columns = 1\nenumeration-values = 1\nmemory-limit = \"64MB\"\ndate-order = \"day-first\"\n";
    let sandbox = Sandbox::with(&[("a.csv", &trades(0..9)), ("converge.toml", toml)]);
    let found = settings(
        &sandbox,
        "--enumeration-values 3",
        &[("CONVERGE_KEY_COLUMNS", "2"), ("CONVERGE_ENUMERATION_VALUES", "2")],
    );
    assert_eq!(["seed", "keyColumns", "enumerationValues"].map(|name| &found[name]), [1, 2, 3]);
    assert_eq!(found["dateOrder"], "DAY_FIRST");
}

#[test]
fn a_named_file_replaces_the_default_one() {
    let sandbox = Sandbox::with(&[
        ("a.csv", &trades(0..9)),
        ("converge.toml", "seed = 1\nkey-columns = 1"),
        ("other.toml", "seed = 2"),
    ]);
    for found in [
        settings(&sandbox, "--config other.toml", &[]),
        settings(&sandbox, "", &[("CONVERGE_CONFIG", "other.toml")]),
    ] {
        assert_eq!([&found["seed"], &found["keyColumns"]], [2, 4]);
    }
}

#[test]
fn a_recipes_settings_hold_until_something_overrides_them() {
    let sandbox = Sandbox::with(&[("a.csv", &trades(0..9))]);
    settings(&sandbox, "--seed 7 --key-columns 2", &[]);
    let found = settings(&sandbox, "--recipe out/recipe.json --key-columns 3", &[]);
    assert_eq!([&found["seed"], &found["keyColumns"]], [7, 3]);
}

#[test]
fn every_command_takes_a_memory_limit_and_a_thread_count() {
    let sandbox = Sandbox::pair(&trades(0..30), &trades(5..35));
    for command in ["profile a.csv", "merge a.csv b.csv --out out", "compare a.csv b.csv"] {
        assert_eq!(
            sandbox.json(&format!("{command} --memory-limit 512MB --threads 3")),
            sandbox.json(command)
        );
    }
}

#[test]
fn a_bad_setting_is_refused_by_name() {
    let sandbox = Sandbox::with(&[("a.csv", &trades(0..9)), ("typo.toml", "sead = 1")]);
    for (flags, cause) in [
        ("--threads 0", "threads"),
        ("--memory-limit 1KB", "memory-limit"),
        ("--sample-percent 101", "sample-percent"),
        ("--key-columns 0", "key-columns"),
        ("--config typo.toml", "sead"),
        ("--config missing.toml", "missing.toml"),
    ] {
        for command in ["profile a.csv", "merge a.csv --out out", "compare a.csv a.csv"] {
            sandbox.assert_refused(&format!("{command} {flags}"), &[cause]);
        }
    }
}

#[test]
fn bash_completes_commands_and_flags() {
    let sandbox = Sandbox::with(&[]);
    let script = sandbox.run("completions bash").stdout;
    let offered = |words: &str, last: &str| {
        let ask = format!(
            r#"{script}
            COMP_WORDS=({words} {last}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            _converge converge {last} "${{COMP_WORDS[COMP_CWORD - 1]}}"; echo "${{COMPREPLY[@]}}""#
        );
        sandbox.write("ask", ask);
        String::from_utf8(
            std::process::Command::new("bash").arg(sandbox.path("ask")).output().unwrap().stdout,
        )
        .unwrap()
    };
    assert_eq!(offered("converge", "rec"), "reconcile\n");
    assert_eq!(offered("converge merge", "--reci"), "--recipe\n");
}
