#![cfg(test)]

#[test]
fn the_published_schema_matches_the_configuration() {
    let mut schema = schemars::schema_for!(troupe_host::Config).to_value();
    schema.sort_all_objects();
    let expected = format!("{schema:#}\n");

    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../docs/schemas/config.json");
    if std::env::var_os("UPDATE").is_some() {
        std::fs::write(file, &expected).unwrap();
    }
    assert!(std::fs::read_to_string(file).unwrap() == expected, "run `UPDATE=1 ./dev test rust published`");
}
