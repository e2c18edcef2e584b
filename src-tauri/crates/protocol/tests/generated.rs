//! Keeps the files that come from this crate's types in step with them. `UPDATE=1` rewrites them.
#![cfg(test)]

use std::collections::BTreeMap;
use std::path::Path;

use troupe_protocol::method::{self, Method, MethodVisitor, Right};
use troupe_protocol::{Error, Event, Plan, Report, Review};
use ts_rs::{Config, TS, TypeVisitor};

struct TypeScript {
    config: Config,
    types: BTreeMap<String, String>,
    methods: String,
}

impl TypeVisitor for TypeScript {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        if T::output_path().is_none() || self.types.contains_key(&T::ident(&self.config)) {
            return;
        }
        let declaration = format!("{}export {}\n", T::docs().unwrap_or_default(), T::decl(&self.config));
        self.types.insert(T::ident(&self.config), declaration);
        T::visit_dependencies(self);
    }
}

impl MethodVisitor for TypeScript {
    fn visit<M: Method>(&mut self) {
        TypeVisitor::visit::<M>(self);
        TypeVisitor::visit::<M::Output>(self);
        if !M::DOCS.is_empty() {
            self.methods += &format!("  /**{} */\n", M::DOCS);
        }
        let (params, result) = (M::name(&self.config), M::Output::name(&self.config));
        self.methods += &format!("  \"{}\": {{ params: {params}; result: {result} }};\n", M::NAME);
    }
}

struct Table(String);

impl MethodVisitor for Table {
    fn visit<M: Method>(&mut self) {
        let right = match M::RIGHT {
            Right::None => "anyone",
            Right::Engine => "engines too",
            Right::Person => "people",
        };
        let config = Config::default();
        let (params, result) = (M::name(&config), M::Output::name(&config));
        self.0 += &format!("| `{}` | {right} | `{params}` | `{result}` |{} |\n", M::NAME, M::DOCS);
    }
}

fn assert_current(path: &str, expected: &str) {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../..").join(path);
    if std::env::var_os("UPDATE").is_some() {
        std::fs::write(&file, expected).unwrap();
    }
    let found = std::fs::read_to_string(&file).unwrap();
    assert!(found == expected, "{path} is stale: run `UPDATE=1 cargo test -p troupe-protocol`");
}

#[test]
fn the_typescript_types_match_the_method_table() {
    let config = Config::default().with_large_int("number");
    let mut script = TypeScript { config, types: BTreeMap::new(), methods: String::new() };
    method::visit_all(&mut script);
    TypeVisitor::visit::<Event>(&mut script);
    TypeVisitor::visit::<Error>(&mut script);

    let types = script.types.into_values().collect::<Vec<_>>().join("\n");
    let header = "// Generated from the protocol crate by `UPDATE=1 cargo test -p troupe-protocol`.";
    let text = format!("{header}\n\nexport interface Methods {{\n{}}}\n\n{types}", script.methods);
    let text: String = text.lines().map(|line| line.trim_end().to_owned() + "\n").collect();
    assert_current("ui/src/api/protocol.generated.ts", &text);
}

#[test]
fn the_method_list_matches_the_method_table() {
    let mut table = Table(
        "# Methods\n\nGenerated from the method table. [The API](api.md) says how to call them, and\n\
         [`protocol.generated.ts`](../ui/src/api/protocol.generated.ts) defines each type.\n\n\
         | Method | For | Parameters | Result | Notes |\n|---|---|---|---|---|\n"
            .to_owned(),
    );
    method::visit_all(&mut table);
    assert_current("docs/methods.md", &table.0);
}

#[test]
fn the_published_schemas_match_the_documents() {
    let schemas = [
        ("plan", schemars::schema_for!(Plan)),
        ("report", schemars::schema_for!(Report)),
        ("verdict", schemars::schema_for!(Review)),
    ];
    for (name, schema) in schemas {
        // Whether keys keep their order depends on which other crates are in the build.
        let mut schema = schema.to_value();
        schema.sort_all_objects();
        let text = serde_json::to_string_pretty(&schema).unwrap() + "\n";
        assert_current(&format!("docs/schemas/{name}.json"), &text);
    }
}
