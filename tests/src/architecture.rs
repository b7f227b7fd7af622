//! Crates depend only downward.

use serde_json::Value;

#[test]
fn libraries_depend_on_the_core_alone_and_algorithms_on_no_front_end() {
    let output = std::process::Command::new(env!("CARGO"))
        .args(["metadata", "--no-deps", "--format-version=1", "--offline"])
        .output()
        .unwrap();
    let metadata: Value = serde_json::from_slice(&output.stdout).unwrap();
    let mut libraries = 0;
    for package in metadata["packages"].as_array().unwrap() {
        let name = package["name"].as_str().unwrap();
        if ["gsp-cli", "gsp-tests", "xtask"].contains(&name) {
            continue;
        }
        libraries += 1;
        for dependency in package["dependencies"]
            .as_array()
            .unwrap()
            .iter()
            .map(|dependency| dependency["name"].as_str().unwrap())
        {
            assert!(
                !dependency.starts_with("gsp") && dependency != "xtask"
                    || dependency == "gsp-core" && name != "gsp-core",
                "{name} needs {dependency}"
            );
            let is_front_end =
                ["anyhow", "clap", "indicatif", "csv", "colorous"].contains(&dependency);
            assert!(
                !is_front_end || ["gsp-io", "gsp-plot"].contains(&name),
                "{name} needs {dependency}"
            );
        }
    }
    assert_eq!(libraries, 7);
}

// Long-lived values can cross threads: this compiles only if they do.
const _: fn() = || {
    fn crosses<T: Send + Sync + 'static>() {}
    crosses::<(
        gsp_bayes::Campaign,
        gsp_robust::Tracker,
        gsp_robust::Filter,
        gsp_robust::AdaptiveSampling,
        gsp_core::Solver,
    )>();
};
