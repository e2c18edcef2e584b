//! The answers that the model streams, and the timing of their marker words.

use std::{
    collections::HashMap,
    sync::LazyLock,
    time::{Duration, SystemTime},
};

use regex::Regex;
use troupe_stage::{Step, step};

/// The last word of every answer.
pub const END: &str = "FINIS";
/// A marker word holds the time at which the model sent it, in microseconds.
pub const MARKER: &str = r"T(\d{16})";

const SECTION: &str = "## Totals T{now} and rounding

The cart keeps T{now} every price in **whole cents** T{now} so that `total` never T{now} has to round, and T{now} \
a coupon is applied T{now} once to the sum T{now} instead of to each T{now} line on its own.

- Lines keep T{now} their own quantity
- Shipping T{now} comes after the T{now} discount

```js
const T{now} = lines.map((line) => line.price);
return T{now} + shipping(sum);
```

| Case | Result |
|---|---|
| Empty T{now} cart | nothing to T{now} pay |

";

/// Markdown of at least this many tokens, a word each.
pub fn markdown(tokens: usize) -> Step {
    let sections = tokens.div_ceil(SECTION.split_inclusive([' ', '\n']).count());
    step().say(format!("{}{END}", SECTION.repeat(sections)))
}

/// At 100 tokens a second.
pub fn paced(tokens: usize) -> Step {
    markdown(tokens).pace(Duration::from_millis(10))
}

/// The delay of each marker at its first arrival, in milliseconds.
#[derive(Default)]
pub struct Arrivals {
    delays: HashMap<String, f64>,
}

impl Arrivals {
    /// Takes text in any envelope, the moment that it arrives.
    pub fn note(&mut self, text: &str) {
        static PATTERN: LazyLock<Regex> = LazyLock::new(|| Regex::new(MARKER).expect("the pattern is valid"));

        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as f64;
        for marker in PATTERN.captures_iter(text) {
            let sent: f64 = marker[1].parse().expect("the pattern takes digits only");
            self.delays.entry(marker[1].to_owned()).or_insert((now - sent) / 1000.0);
        }
    }

    pub fn delays(self) -> Vec<f64> {
        self.delays.into_values().collect()
    }
}
