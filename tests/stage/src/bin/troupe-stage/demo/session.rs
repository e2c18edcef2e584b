//! The turn that any prompt gets: it fixes a real bug of the sample, and once that is fixed adds a test.

use troupe_stage::{Conversation, Engine, Step, step};

use super::{DISCLAIMER, read};

/// How a test begins in the output of `grep -n`.
const FOUND_TEST: &str = ":test(";

/// Each engine has its own, in its own files, so that two sessions side by side do not collide.
struct Bug {
    function: &'static str,
    source: &'static str,
    tests: &'static str,
    wrong: &'static str,
    right: &'static str,
    finding: &'static str,
    /// Table rows: a call, and its result before and after the fix.
    examples: &'static str,
    /// The name and the assertion of the test with this number.
    test: fn(usize) -> (String, String),
}

const COUNT: Bug = Bug {
    function: "count",
    source: "src/cart.js",
    tests: "test/cart.test.js",
    wrong: "  return cart.length;",
    right: "  return cart.reduce((units, line) => units + line.quantity, 0);",
    finding: "`count` returns the number of **lines** in the cart, so three boxes of tea count as one item.",
    examples: "| Empty cart | 0 | 0 |\n| 3 × tea | 1 | **3** |\n| 3 × tea, 2 × mug | 2 | **5** |",
    test: |number| {
        (
            format!("{number} boxes of tea are {number} items"),
            format!("count(add([], tea, {number})), {number}"),
        )
    },
};

const FORMAT: Bug = Bug {
    function: "format",
    source: "src/money.js",
    tests: "test/money.test.js",
    wrong: "  const rest = String(cents % 100);",
    right: "  const rest = String(cents % 100).padStart(2, \"0\");",
    finding: "`format` drops the **leading zero** of the cents, so 405 cents are shown as `$4.5`.",
    examples: "| 1350 cents | $13.50 | $13.50 |\n| 405 cents | $4.5 | **$4.05** |\n| 700 cents | $7.0 | **$7.00** |",
    test: |number| {
        (format!("{number} whole dollars keep both zeros"), format!("format({number}00), \"${number}.00\""))
    },
};

/// It is made anew for each step, so it goes by what the tools returned earlier in the turn: by the last
/// step the files have changed.
pub fn script(conversation: &Conversation) -> Vec<Step> {
    let bug = if conversation.engine == Engine::Claude { COUNT } else { FORMAT };
    let Bug { function, source, tests, .. } = bug;
    let mut steps = vec![
        step()
            .think(format!(
                "Every order goes through `{function}`. I should read it before I say anything about it."
            ))
            .say(format!("I'll start with `{source}`."))
            .read(source),
        step()
            .think("Next, which of these cases do the tests cover?")
            .shell(format!("grep -n '^test' {tests}")),
    ];

    match conversation.results()[..] {
        [code, found, ..] if code.contains("export function") && found.contains(FOUND_TEST) => {
            steps.extend(if code.contains(bug.wrong) {
                fix(&bug, conversation)
            } else {
                add_test(&bug, found.matches(FOUND_TEST).count() + 1, conversation)
            });
        }
        _ => steps.push(
            step().say(format!("I could not read the code and its tests, so I stop here.\n\n{DISCLAIMER}")),
        ),
    }
    steps
}

fn fix(bug: &Bug, conversation: &Conversation) -> [Step; 2] {
    let Bug { source, wrong, right, finding, examples, .. } = *bug;
    let details = format!("{finding}\n\n| Input | Before | With the fix |\n|---|---|---|\n{examples}");
    [
        step().say("I found a bug that no test covers. The fix is one line.").edit(source, wrong, right),
        conclude(conversation, source, right, &details),
    ]
}

fn add_test(bug: &Bug, number: usize, conversation: &Conversation) -> [Step; 2] {
    let Bug { function, tests, .. } = *bug;
    let (name, assertion) = (bug.test)(number);
    let test = format!("test(\"{name}\", () => {{\n  assert.equal({assertion});\n}});");
    let file = read(&conversation.workdir, tests);
    let last_test = file.lines().rfind(|line| line.starts_with("test(")).unwrap_or_default();
    let details = format!(
        "`{function}` is correct now, and one more test keeps it so.\n\n\
         | File | Tests before | With this one |\n|---|---|---|\n| `{tests}` | {} | **{number}** |",
        number - 1
    );
    [
        step().say("The code is right. I'd like to add a test for it.").edit(
            tests,
            last_test,
            format!("{test}\n\n{last_test}"),
        ),
        conclude(conversation, tests, &test, &details),
    ]
}

fn conclude(conversation: &Conversation, path: &str, code: &str, details: &str) -> Step {
    let (heading, outcome) = if read(&conversation.workdir, path).contains(code) {
        ("What I changed", format!("This is now in `{path}`"))
    } else {
        ("Nothing was changed", format!("The edit was not applied. It would put this in `{path}`"))
    };
    step().say(format!(
        "### {heading}\n\n{details}\n\n{outcome}:\n\n```js\n{}\n```\n\n{DISCLAIMER}",
        code.trim()
    ))
}
