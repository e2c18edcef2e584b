//! The run that any goal gets: a diamond of four tasks that adds an offer to the sample.

use serde_json::{Value, json};
use troupe_stage::{Conversation, Engine, Step, step};

use super::DISCLAIMER;

/// Each run adds the first offer that the project does not have yet, so there is always work to merge.
const PERCENTAGES: std::ops::RangeInclusive<u32> = 10..=50;

struct Task {
    id: &'static str,
    title: String,
    engine: Engine,
    depends_on: &'static [&'static str],
    objective: String,
    /// Also tells a worker's prompt from the others, even if the user has edited the objective.
    criterion: String,
    /// A reader has none.
    files: Vec<(String, String)>,
    summary: String,
}

/// Absent for an ordinary session.
pub fn script(conversation: &Conversation) -> Option<Vec<Step>> {
    let prompt = conversation.prompt();
    if prompt.contains("# Write the plan") {
        Some(plan(conversation))
    } else if prompt.contains("# Review this commit") {
        Some(review())
    } else if prompt.contains("# Report on the run") {
        Some(report(prompt))
    } else if conversation.workdir.join(".git").is_file() {
        // Only a run works in a linked worktree.
        let own = PERCENTAGES.flat_map(tasks).filter_map(|task| Some((prompt.rfind(&task.criterion)?, task)));
        Some(own.max_by_key(|(position, _)| *position).map_or_else(unscripted, |(_, task)| work(task)))
    } else {
        None
    }
}

fn plan(conversation: &Conversation) -> Vec<Step> {
    let is_new = |percent: &u32| !conversation.workdir.join(format!("src/offer-{percent}")).exists();
    let percent = PERCENTAGES.into_iter().find(is_new).unwrap_or(*PERCENTAGES.end());
    let plan = json!({
        "goal": format!("Add a {percent}% coupon and free shipping to the checkout"),
        "checks": [["node", "--test"]],
        "tasks": tasks(percent).iter().map(contract).collect::<Value>(),
    });
    let answer = format!(
        "{DISCLAIMER}\n\nThe coupon and the shipping rule share no file, so two engines can write them at the \
         same time. The checkout then joins them, and is reviewed."
    );
    vec![
        step().think("The split depends on how the code is laid out.").read("src/cart.js"),
        step().say_json(&answer, &plan),
    ]
}

fn contract(task: &Task) -> Value {
    let paths: Vec<_> = task.files.iter().map(|(path, _)| path).collect();
    let checks =
        paths.iter().filter(|path| path.starts_with("test/")).map(|path| json!(["node", "--test", path]));
    json!({
        "id": task.id,
        "title": task.title,
        "role": if paths.is_empty() { "explorer" } else { "coder" },
        "engine": task.engine,
        "objective": task.objective,
        "depends_on": task.depends_on,
        "allowed_writes": paths,
        "acceptance_criteria": [task.criterion],
        "checks": checks.collect::<Value>(),
        "independent_review_required": task.depends_on.len() > 1,
    })
}

fn work(task: Task) -> Vec<Step> {
    let mut steps = vec![
        step().think("I'll see how the cart adds up its total before anything else.").read("src/cart.js"),
    ];
    if task.files.is_empty() {
        steps.push(step().say("Now its callers.").shell("grep -rn total src test"));
    } else {
        steps.extend(
            task.files
                .into_iter()
                .map(|(path, text)| step().say(format!("Writing `{path}`.")).write(path, text)),
        );
        steps.push(step().say("Running the tests.").shell("node --test"));
    }
    steps.push(finish(&task.summary));
    steps
}

fn unscripted() -> Vec<Step> {
    vec![step().read("README.md"), finish("The demo has no script for this task, so it changed nothing.")]
}

fn finish(summary: &str) -> Step {
    step().say_json(&format!("{summary}\n\n{DISCLAIMER}"), &json!({"status": "done", "summary": summary}))
}

fn review() -> Vec<Step> {
    let verdict = json!({"verdict": "pass", "summary": "Scripted review: the demo passes every commit."});
    vec![
        step()
            .think("The diff is small. I'll check that it touches only what the task names.")
            .shell("git log -1 --stat"),
        step().say_json(DISCLAIMER, &verdict),
    ]
}

fn report(prompt: &str) -> Vec<Step> {
    let planned = PERCENTAGES.flat_map(tasks).filter(|task| prompt.contains(&task.summary));
    let rows: String = planned.map(|task| format!("| {} | {} |\n", task.title, task.summary)).collect();
    vec![step().say(format!(
        "| Task | What its worker reported |\n|---|---|\n{rows}\n\
         The accepted work is on the run's branch. Your checkout changes only when you merge.\n\n{DISCLAIMER}"
    ))]
}

fn tasks(percent: u32) -> [Task; 4] {
    let discounted = 2000 - 20 * percent;
    let module = |name: &str, source: String, assertion: String| {
        let test = format!(
            "import assert from \"node:assert/strict\";\nimport {{ test }} from \"node:test\";\n\
             import {{ {name} }} from \"../src/offer-{percent}/{name}.js\";\n\n\
             test(\"the {name} of the {percent}% offer\", () => {{\n  assert.equal({assertion});\n}});\n"
        );
        vec![
            (format!("src/offer-{percent}/{name}.js"), source),
            (format!("test/offer-{percent}-{name}.test.js"), test),
        ]
    };

    [
        Task {
            id: "map",
            title: "Map the pricing code".to_owned(),
            engine: Engine::Claude,
            depends_on: &[],
            objective: "Find where the cart's total is computed and who uses it.".to_owned(),
            criterion: format!("The summary says where a {percent}% offer belongs"),
            files: Vec::new(),
            summary: format!(
                "Prices are whole cents and only `total` adds them up, so the {percent}% offer can wrap it."
            ),
        },
        Task {
            id: "coupon",
            title: format!("Add the coupon SAVE{percent}"),
            engine: Engine::Codex,
            depends_on: &["map"],
            objective: format!(
                "Write a function that takes {percent}% off for the code SAVE{percent}, with a test."
            ),
            criterion: format!("SAVE{percent} turns 2000 cents into {discounted}"),
            files: module(
                "coupon",
                format!(
                    "export function coupon(cents, code) {{\n  \
                     return code === \"SAVE{percent}\" ? Math.round((cents * {}) / 100) : cents;\n}}\n",
                    100 - percent
                ),
                format!("coupon(2000, \"SAVE{percent}\"), {discounted}"),
            ),
            summary: format!("`coupon` takes {percent}% off and rounds to whole cents."),
        },
        Task {
            id: "shipping",
            title: "Add free shipping".to_owned(),
            engine: Engine::Claude,
            depends_on: &["map"],
            objective: format!(
                "Write a function that charges $4.90 for shipping below ${percent}, with a test."
            ),
            criterion: format!("An order of ${percent} ships free"),
            files: module(
                "shipping",
                format!("export function shipping(cents) {{\n  return cents >= {percent}00 ? 0 : 490;\n}}\n"),
                format!("shipping({percent}00), 0"),
            ),
            summary: format!("`shipping` is free from ${percent} and $4.90 below that."),
        },
        Task {
            id: "checkout",
            title: "Join both in the checkout".to_owned(),
            engine: Engine::Codex,
            depends_on: &["coupon", "shipping"],
            objective: "Write the checkout: apply the coupon to the cart's total, then add shipping."
                .to_owned(),
            criterion: format!("Shipping is charged on the price after SAVE{percent}"),
            files: module(
                "checkout",
                "import { total } from \"../cart.js\";\nimport { coupon } from \"./coupon.js\";\n\
                 import { shipping } from \"./shipping.js\";\n\n\
                 export function checkout(cart, code) {\n  const goods = coupon(total(cart), code);\n  \
                 return goods + shipping(goods);\n}\n"
                    .to_owned(),
                format!(
                    "checkout([{{ price: 1000, quantity: 1 }}], \"SAVE{percent}\"), {}",
                    discounted / 2 + 490
                ),
            ),
            summary: format!("`checkout` applies SAVE{percent} first and charges shipping on the rest."),
        },
    ]
}
